// Drives the labelling page. The server renders and escapes every piece of it; this script only sets text.

const root = document.getElementById("labelling");
const part = (id) => document.getElementById(id);
const caseOf = (id) => decodeURIComponent(part(id).dataset.case);

let issues = [];
let busy = false;
let newestProgress = 0;

async function ask(path, body) {
  const headers = {
    "Content-Type": "application/json",
    "X-Form-Token": document.querySelector("meta[name=form-token]").content,
  };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const reply = await fetch(`${root.dataset.address}/${path}`, request).catch(() => {
    throw new Error("the server cannot be reached. Earlier labels are saved: start trueup label again");
  });
  if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).error ?? reply.statusText);
  return reply;
}

async function showDesk(query = "") {
  const rubricOpen = part("rubric")?.open;
  part("desk").innerHTML = await (await ask(`desk${query}`)).text();
  if (part("rubric")) part("rubric").open = rubricOpen;
  issues = [];
  showMarks();
  settleIn();
  showProgress().catch(complain);
}

async function showProgress() {
  const turn = ++newestProgress;
  const html = await (await ask("progress")).text();
  if (turn === newestProgress) part("progress").innerHTML = html;
}

function settleIn() {
  window.scrollTo(0, 0);
  part("typing")?.label.focus({ preventScroll: true });
}

function complain(error) {
  part("trouble").textContent = error.message;
  part("trouble").hidden = false;
}

// One thing at a time: a key pressed before the next case shows must not label it unseen.
async function act(action, ...given) {
  if (busy) return;
  busy = true;
  part("trouble").hidden = true;
  try {
    await action(...given);
  } catch (error) {
    complain(error);
  } finally {
    busy = false;
  }
}

const actions = {
  async label(label = null) {
    keepMark();
    await ask("label", { case: caseOf("case"), label, note: part("note").value, issues });
    await showDesk();
  },

  async undo() {
    if ("auditing" in root.dataset) return showDesk("?again=true");
    const said = await (await ask("undo", { case: caseOf("last") })).json();
    await showDesk();
    issues = said.issues;
    showMarks();
    if (said.note) Object.assign(part("note"), { value: said.note, hidden: false });
  },

  async verdict() {
    part("verdict").innerHTML = await (await ask("verdict", { case: caseOf("last") })).text();
    part("verdict").hidden = false;
    for (const button of part("last").querySelectorAll("button")) button.remove();
  },

  note() {
    part("note").hidden = false;
    part("note").focus();
  },

  mark() {
    const form = part("marking");
    const selection = getSelection();
    // An input drops line breaks, which would run two words together.
    if (part("case").contains(selection.anchorNode)) form.quote.value = String(selection).trim().replace(/\s*\n\s*/g, " ");
    form.hidden = false;
    (form.quote.value ? form.description : form.quote).focus();
  },
};

function keepMark() {
  const form = part("marking");
  const fields = [...new FormData(form)].map(([name, text]) => [name, text.trim()]).filter(([, text]) => text);
  if (fields.length) issues.push(Object.fromEntries(fields));
  form.reset();
  form.hidden = true;
  showMarks();
}

function showMarks() {
  const element = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);
  const items = issues.map((issue) => {
    const item = element("li", "");
    const onclick = () => {
      issues = issues.filter((other) => other !== issue);
      showMarks();
    };
    if (issue.quote) item.append(element("mark", issue.quote));
    item.append(element("span", issue.description ?? ""), element("button", "Remove", { className: "link", onclick }));
    return item;
  });
  part("marks")?.replaceChildren(...items);
  CSS.highlights?.set("marked", new Highlight(...issues.flatMap((issue) => rangesOf(issue.quote))));
}

function rangesOf(quote) {
  const blocks = quote ? [...document.querySelectorAll(".judged :is(.words, pre, pre span)")] : [];
  return blocks.flatMap(({ firstChild: text }) => {
    const start = text?.data?.indexOf(quote) ?? -1;
    const range = { startContainer: text, startOffset: start, endContainer: text, endOffset: start + quote.length };
    return start < 0 ? [] : [new StaticRange(range)];
  });
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (button && event.detail < 2) act(actions[button.dataset.do], button.dataset.label);
});

root.addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  if (event.target.id === "marking") keepMark();
  else act(actions.label, event.target.label.value);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea")) {
    if (event.key === "Escape" && event.target.form?.id === "marking") {
      event.target.form.reset();
      event.target.form.hidden = true;
    }
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && event.target.id === "note")) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const control = root.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control && !event.repeat) {
    event.preventDefault();
    control.click();
  }
});

settleIn();
