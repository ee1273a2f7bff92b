// Keeps the element marked `data-live` up to date, and reloads the page once the work that it shows has ended.
const live = document.querySelector("[data-live]");

async function refresh() {
  const answer = document.hidden ? null : await fetch(live.dataset.live).catch(() => null);
  if (answer?.ok) {
    const fresh = document.createElement("template");
    fresh.innerHTML = await answer.text();
    const stamp = (within) => within.querySelector("[data-stamp]").dataset.stamp;
    if (stamp(fresh.content) !== stamp(live)) return location.reload();
    live.replaceChildren(fresh.content);
  }
  setTimeout(refresh, 1000);
}

if (live) setTimeout(refresh, 1000);
