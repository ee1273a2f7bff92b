"""The agent here meets a checklist item exactly when its skill holds that item's word."""

import json
import re
from pathlib import Path

import pytest
from support.scripted_server import ScriptedServer

import trueup
from trueup.features.skill.scenarios import read_suite

SKILL = "---\nname: notes\ndescription: Writes notes. Use when: asked for notes.\n---\nMention {}. See guide.md.\n"
WORDS = ("alpha", "beta", "gamma")
TARGET, SCENARIOS = Path("notes/SKILL.md"), Path("notes/scenarios.yaml")


def scenario(kind, prompt, words=WORDS, critical=1, files=""):
    items = "".join(f"      - {'[critical] ' * (n < critical)}says {word}\n" for n, word in enumerate(words))
    return f"  - kind: {kind}\n    prompt: {prompt}\n    files: [{files}]\n    checklist:\n{items}"


def write(knows="alpha beta gamma", stakes="standard", held=WORDS, secret="the unseen task"):
    TARGET.parent.mkdir(exist_ok=True)
    TARGET.write_text(SKILL.format(knows))
    Path("notes/guide.md").write_text("from the guide")
    Path("notes/log.txt").write_text("from the log")
    critical = 2 if stakes == "high" else 1
    kinds = ["median", "edge", "edge"][: critical + 1]
    working = [scenario(kind, f"task {n}", critical=critical, files="log.txt") for n, kind in enumerate(kinds)]
    SCENARIOS.write_text(
        f"stakes: {stakes}\nscenarios:\n{''.join(working)}{scenario('hold-out', secret, held, critical)}"
    )


def part(text, name):
    found = re.search(rf"<{name}-\w+>\n(.*?)\n</{name}-", text, re.DOTALL)
    return found[1] if found else ""


class Agent:
    def __init__(self):
        self.asked, self.overrides = [], {}

    def __call__(self, number, body):
        system, user = (message["content"] for message in body["messages"])
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        roles = {"deliverable": "executor", "item_1": "reviewer", "scope": "checker", "old": "editor"}
        role = next((roles[key] for key in keys if key in roles), "drafter")
        self.asked.append((role, system + user))
        reply = getattr(self, role)(system, user)
        return json.dumps(reply | self.overrides.get(role, dict)())

    def seen_by(self, role):
        return [text for its, text in self.asked if its == role]

    def executor(self, system, user):
        known = re.findall(r"Mention ([\w ]+)", system)
        return {"deliverable": f"Notes: {' '.join(known)}", "status": ["all met"], "ambiguities": ["None."]}

    def reviewer(self, system, user):
        words, work = re.findall(r"says (\w+)", part(user, "checklist")), part(user, "deliverable")
        return {f"item_{n}": {"status": "met" if word in work else "missed"} for n, word in enumerate(words, 1)}

    def checker(self, system, user):
        return {aspect: {"verdict": "match"} for aspect in ("triggers", "scope", "outputs")}

    def editor(self, system, user):
        word = part(user, "checklist_item").removeprefix("says ")
        return {"old": "", "new": f"Mention {word}.", "summary": f"ask for {word}"}

    def drafter(self, system, user):
        entry = {"critical": ["says alpha"], "other": ["says beta: twice", "says gamma"]}
        return {key: entry | {"prompt": key} for key in ("median_1", "edge_2", "hold-out_3")}


@pytest.fixture
def agent():
    agent = Agent()
    with ScriptedServer(agent) as server:
        Path("trueup.toml").write_text(
            f'judge = "agent"\n[judges.agent]\nspec = "openai:agent"\nbase_url = "{server.openai_url}"\n'
            "price = {call = 0.01}\n"
        )
        write()
        yield agent


def counting(reply):
    numbers = iter(range(1000))
    return lambda: reply(next(numbers))


def test_one_measurement_prints_the_block_and_keeps_the_arms_apart(cli, agent):
    ran = cli("skill", "notes")
    assert ran.code == 0
    assert [line.strip() for line in ran.out.splitlines()[:9]] == [
        "skill-eval notes/SKILL.md  stakes=standard  iterations=0",
        "scenario   arm       critical  accuracy  ambiguities",
        "median     baseline  ×         0         0",
        "median     target    ○         100       0",
        "edge       baseline  ×         0         0",
        "edge       target    ○         100       0",
        "deltas: 0",
        "stop: 0",
        "accepted ambiguities: 0",
    ]
    executed = agent.seen_by("executor")
    assert sorted(("Mention" in text, "from the guide" in text) for text in executed) == [
        (0, 0),
        (0, 0),
        (1, 1),
        (1, 1),
    ]
    assert all("from the log" in text for text in executed + agent.seen_by("reviewer"))
    assert not any("unseen" in text for _, text in agent.asked)
    assert cli("skill", "notes", "--json").json["spend"]["calls"] == 0
    assert cli("report").out.splitlines()[:9] == cli("skill", "notes").out.splitlines()[:9]


def test_a_skill_that_wins_no_critical_item_adds_nothing(cli, agent):
    write(knows="beta gamma")
    ran = cli("skill", "notes")
    assert ran.code == 1
    assert "adds nothing yet" in ran.out


@pytest.mark.parametrize("executor", [(), ("--executor", "local"), ("--executor", "cmd:no-such-program")])
def test_with_no_executor_it_is_skipped(cli, executor):
    write()
    ran = cli("skill", "notes", *executor)
    assert (ran.code, ran.out.splitlines()[0]) == (3, "skill-eval skipped: no fresh agent available")


def test_a_description_that_the_body_does_not_keep_blocks_the_run(cli, agent):
    agent.overrides["checker"] = lambda: {"outputs": {"verdict": "mismatch", "reason": "It promises a PDF."}}
    ran = cli("skill", "notes")
    assert (ran.code, agent.seen_by("executor")) == (1, [])
    assert "outputs: It promises a PDF." in ran.out


def test_a_missing_deliverable_is_run_again_and_never_scored(agent):
    agent.overrides["executor"] = counting(lambda n: {"deliverable": " "} if n < 2 else {})
    report = trueup.skill("notes")
    assert (report.passed, len(agent.seen_by("executor")), len(agent.seen_by("reviewer"))) == (True, 6, 4)
    agent.overrides["executor"] = lambda: {"deliverable": ""}
    report = trueup.skill("notes", fresh=True)
    assert (report.exit_code, report.scenarios, len(agent.seen_by("reviewer"))) == (3, [], 4)


def test_only_a_claim_that_the_deliverable_makes_costs_points(agent):
    claims = [
        {"claim": claim, "evidence": "log.txt says otherwise"} for claim in ("Alpha beta", "alpha  beta", "delta")
    ]
    agent.overrides["reviewer"] = lambda: {"false_claims": claims}
    assert [trial.accuracy for trial in trueup.skill("notes").scenarios] == [0, 95, 0, 95]
    SCENARIOS.write_text(SCENARIOS.read_text().replace("log.txt", ""))
    Path("notes/guide.md").unlink()
    assert [trial.accuracy for trial in trueup.skill("notes", new_run=True).scenarios] == [0, 100, 0, 100]


def test_an_edit_that_copies_the_task_into_the_skill_is_refused(agent):
    write(knows="beta gamma")
    SCENARIOS.write_text(SCENARIOS.read_text().replace("task 0", "Sum up what Ada and Bo shipped on Friday night"))
    agent.overrides["editor"] = lambda: {"new": "For what Ada and Bo shipped on Friday night, say alpha."}
    report = trueup.skill("notes", harden=True, editor="agent")
    assert (report.exit_code, report.changes) == (3, []) and "copies the scenario's task" in report.notes[-1]


def test_a_passage_is_added_only_once(agent):
    write(knows="beta gamma")
    agent.overrides["editor"] = lambda: {"new": "Try harder."}
    report = trueup.skill("notes", harden=True, editor="agent")
    assert (report.iterations, len(report.changes), Path(report.skill).read_text().count("Try harder.")) == (2, 1, 1)


def test_an_editor_need_not_copy_a_passages_line_breaks(agent):
    write(knows="beta\n  gamma")
    agent.overrides["editor"] = lambda: {"old": "Mention beta gamma", "new": "Mention alpha beta gamma"}
    assert trueup.skill("notes", harden=True, editor="agent").state == "pass"


@pytest.mark.parametrize(("stakes", "iterations"), [("low", 3), ("standard", 3), ("high", 4)])
def test_a_model_mends_the_skill_without_seeing_the_holdout(agent, stakes, iterations):
    write(knows="beta gamma", stakes=stakes)
    report = trueup.skill("notes", harden=True, editor="agent")
    assert (report.stop, report.iterations, report.exit_code) == ("converged", iterations, 0)
    assert [(change.item, change.edit) for change in report.changes] == [("says alpha", "ask for alpha")]
    assert [role for role, text in agent.asked if "unseen" in text] == ["executor", "reviewer"]
    assert "alpha" not in TARGET.read_text()
    assert Path(report.skill).read_text() == SKILL.format("beta gamma") + "\nMention alpha.\n"
    again = trueup.skill("notes", harden=True, editor="agent", apply=True)
    assert (again.applied, again.spend.calls, TARGET.read_text()) == (True, 0, Path(report.skill).read_text())


def test_a_skill_mended_on_its_lesser_items_converges_and_its_file_keeps_its_line_ends(agent):
    write(knows="alpha")
    TARGET.write_text(SKILL.format("alpha"), newline="\r\n")
    report = trueup.skill("notes", harden=True, editor="agent", apply=True)
    assert (report.stop, report.iterations, report.applied) == ("converged", 4, True)
    assert TARGET.read_bytes().count(b"\r\n") == TARGET.read_bytes().count(b"\n")
    assert Path("SKILL.original.md").read_text() == SKILL.format("alpha")


def test_an_overfit_revision_is_not_applied_and_its_holdout_stays_spent(cli, agent):
    write(knows="beta gamma", held=("alpha", "beta", "delta"))
    ran = cli("skill", "notes", "--harden", "--editor", "agent", "--apply")
    assert (ran.code, "alpha" in TARGET.read_text()) == (1, False)
    assert "stop: overfit" in ran.out
    write(knows="alpha beta gamma delta", held=("alpha", "beta", "delta"))
    assert "hold-out is spent" in cli("skill", "notes", "--harden", "--new-run").err
    write(secret="another task")
    assert cli("skill", "notes", "--harden", "--new-run").code == 0


@pytest.mark.parametrize(("stakes", "stop"), [("low", "cap"), ("standard", "stalled")])
def test_a_loop_that_does_not_converge_never_runs_the_holdout(cli, agent, stakes, stop):
    write(stakes=stakes)
    agent.overrides["executor"] = counting(lambda n: {"ambiguities": [f"what is {n}?"]})
    ran = cli("skill", "notes", "--harden", "--editor", "agent")
    assert ran.code == 1
    assert f"stop: {stop}" in ran.out and "needs a rewrite" in ran.out
    assert not any("unseen" in text for _, text in agent.asked)


def test_an_ambiguity_that_comes_again_is_accepted(agent):
    agent.overrides["executor"] = counting(lambda n: {"ambiguities": [f"how long, take {n}?"]})
    agent.overrides["reviewer"] = lambda: {"repeated_ambiguities": [1]}
    report = trueup.skill("notes", harden=True, editor="agent")
    assert (report.stop, len(report.changes), len(report.accepted_ambiguities)) == ("converged", 1, 2)


def test_the_loop_pauses_for_the_user_and_resumes_after_the_edit(cli, agent):
    write(knows="beta")
    ran = cli("skill", "notes", "--harden")
    assert ran.code == 3
    assert "It belongs to: says alpha" in ran.out
    assert trueup.skill("notes", harden=True).spend.calls == 0
    TARGET.write_text(SKILL.format("alpha beta"))
    report = trueup.skill("notes", harden=True)
    assert (report.stop, report.iterations, report.diagnosis.item) == ("paused", 1, "says gamma")
    assert trueup.skill("notes", harden=True, no_edit=True).iterations == 2
    report = trueup.skill("notes", harden=True, no_edit=True)
    assert (report.stop, report.exit_code, report.scenarios[-1].holdout) == ("converged", 0, True)
    assert trueup.skill("notes", harden=True).scenarios == report.scenarios


def test_a_fresh_loop_resumes_after_its_pause(agent):
    write(knows="beta gamma")
    trueup.skill("notes", harden=True, fresh=True)
    TARGET.write_text(SKILL.format("alpha beta gamma"))
    report = trueup.skill("notes", harden=True, fresh=True)
    assert (report.stop, report.iterations, report.spend.reused) == ("converged", 3, 9)


def test_a_budget_cuts_the_loop_short_and_no_call_is_paid_twice(agent):
    write(knows="beta gamma")
    report = trueup.skill("notes", harden=True, editor="agent", budget=0.125, apply=True)
    assert (report.exit_code, report.stop, report.spend.calls, report.applied) == (4, None, 12, False)
    assert trueup.skill("notes", harden=True, editor="agent").passed
    assert len(agent.asked) == 1 + 8 + 1 + 3 * 4 + 2


@pytest.mark.parametrize("edited", [SCENARIOS, Path("notes/log.txt")])
def test_scenarios_are_frozen_at_the_first_run(cli, agent, edited):
    cli("skill", "notes")
    edited.write_text(edited.read_text().replace("says beta", "says less").replace("the log", "elsewhere"))
    ran = cli("skill", "notes")
    assert ran.code == 2
    assert "frozen" in ran.err
    assert cli("skill", "notes", "--new-run").code == 0


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("standard", "high", "need 1 median, 2 edge and 1 hold-out"),
        ("kind: hold-out", "kind: edge", "not 1, 2 and 0"),
        ("      - says gamma\n", "", "3 to 7 checklist items, not 2"),
        ("      - says gamma\n", "      - says gamma\n" * 6, "3 to 7 checklist items, not 8"),
        ("[critical] ", "", "1 or more [critical]"),
        ("the unseen task\n    files: []", "Task 0\n    files: [log.txt]", "the same task"),
        ("log.txt", "SKILL.md", "the baseline must not see"),
        ("log.txt", "../../elsewhere.txt", "outside the project"),
        ("standard", "medium", "high, standard or low"),
    ],
)
def test_faulty_scenarios_are_refused(cli, old, new, complaint):
    write()
    SCENARIOS.write_text(SCENARIOS.read_text().replace(old, new))
    ran = cli("skill", "notes")
    assert ran.code == 2
    assert complaint in ran.err


def test_high_stakes_need_two_critical_items(cli):
    write(stakes="high")
    SCENARIOS.write_text(SCENARIOS.read_text().replace("[critical] says beta", "says beta"))
    assert "2 or more [critical]" in cli("skill", "notes").err


def test_checklist_items_need_no_quotes():
    write()
    SCENARIOS.write_text(SCENARIOS.read_text().replace("alpha", "#12  # a remark"))
    typed = SCENARIOS.read_text().replace("says beta", "it's so: beta").replace("says gamma", '"quoted: gamma"')
    SCENARIOS.write_text(typed.replace("\n", "\r\n").rstrip(), encoding="utf-8-sig")
    for read in read_suite(SCENARIOS, TARGET, Path()).suite.scenarios:
        assert list(map(str, read.checklist)) == ["[critical] says #12", "it's so: beta", "quoted: gamma"]


@pytest.mark.parametrize("key", ["expectations", "assertions"])
def test_evals_json_is_measured_and_can_become_scenarios(cli, agent, key):
    SCENARIOS.unlink()
    Path("notes/evals").mkdir()
    evals = [{"id": n, "prompt": f"task {n}", "files": ["log.txt"], key: ["says alpha", "says beta"]} for n in (1, 2)]
    Path("notes/evals/evals.json").write_text(json.dumps({"skill_name": "notes", "evals": evals}))
    report = trueup.skill("notes")
    assert (report.passed, [trial.scenario for trial in report.scenarios[::2]]) == (True, ["eval-1", "eval-2"])
    assert "trueup skill init" in cli("skill", "notes", "--harden").err
    assert cli("skill", "init", "notes").code == 0
    assert "task 2" in SCENARIOS.read_text()
    SCENARIOS.write_text(SCENARIOS.read_text().replace("approved: false", "approved: true"))
    assert "not filled in" in cli("skill", "notes").err


def test_a_drafted_file_runs_once_it_is_approved(cli, agent):
    assert "was kept as it is" in cli("skill", "init", "notes").err
    SCENARIOS.unlink()
    assert cli("skill", "init", "notes", "--executor", "agent").code == 0
    assert "this is a draft" in cli("skill", "notes").err
    SCENARIOS.write_text(SCENARIOS.read_text().replace("approved: false", "approved: true"))
    assert len(trueup.skill("notes").scenarios[0].marks) == 3
