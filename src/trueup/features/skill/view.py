"""A skill beside its baseline."""

from collections.abc import Iterator

from trueup.features.skill.report import SkillReport, Trial
from trueup.render.blocks import Cell, Diff, Document, Folded, Heading, Intervals, Richer, Table, Tone, Verbatim, Words
from trueup.render.charts import share
from trueup.render.checks import MARKS
from trueup.render.junit_items import Item
from trueup.tuning.view import pause

_TONES: dict[str, Tone] = {"met": "good", "partial": "unsure", "missed": "bad"}
_AFTER = {
    "cap": "The iteration cap was reached: the target needs a rewrite, which is a new evaluation.",
    "stalled": "Three iterations gained no critical item: the target needs a rewrite, which is a new evaluation.",
    "overfit": "The hold-out scored 15 or more points lower. Any further change needs a new hold-out.",
}
_UNSETTLED = "Every critical item is met, but new ambiguities or gains in accuracy had not died down."


def skill_view(report: SkillReport) -> Document:
    if report.skipped:
        return [
            Words("skill-eval skipped: no fresh agent available", "unsure"),
            Words(f"Name one with --executor: {report.skipped}"),
        ]
    if report.mismatches:
        said = f"Nothing was run: the description of {report.target} does not match its body."
        return [Words(said, "bad"), *(Words(f"  {mismatch}") for mismatch in report.mismatches)]
    if not report.scenarios:
        return [Words(f"{report.target} was not measured.", "unsure")]
    blocks: Document = [Richer(_drawn(report), plain=[Verbatim(_block(report))])]
    if report.adds_nothing:
        blocks.append(Words("The target adds nothing yet: it beats the baseline on no critical item.", "bad"))
    blocks += [
        Words(f"{trial.scenario} fails on: {mark.item} ({mark.status}. {mark.reason})".replace(". )", ")"), "bad")
        for trial in report.scenarios
        for mark in trial.marks
        if trial.arm == "target" and mark.critical and mark.status != "met"
    ]
    if report.stop in _AFTER:
        blocks.append(Words(_AFTER[report.stop], "bad"))
    if report.stop in ("cap", "stalled") and all(trial.critical for trial in report.scenarios if trial.arm == "target"):
        blocks.append(Words(_UNSETTLED))
    if report.diff:
        blocks.append(Diff.of(report.diff))
    if report.applied:
        blocks.append(Words(f"Wrote the changes to {report.target}.", "good"))
    elif report.skill != report.target:
        blocks.append(Words(f"The revised skill is in {report.skill}."))
    if report.diagnosis:
        blocks += pause(report.diagnosis, report.target, "measures it again as it is")
    return blocks


def _drawn(report: SkillReport) -> Document:
    named = [
        (f"{'hold-out' if trial.holdout else trial.scenario}, {'with' if trial.arm == 'target' else 'without'}", trial)
        for trial in sorted(report.scenarios, key=lambda trial: (trial.holdout, trial.scenario, trial.arm))
    ]
    rows = [share(name, trial.accuracy / 100, tone="good" if trial.critical else "bad") for name, trial in named]
    legend = "Green where every critical item is met, and red where one is not."
    return [
        Heading(report.target, Words(report.state.upper(), MARKS[report.state].tone)),
        Intervals("Accuracy with and without the skill", legend, rows),
        Verbatim(_block(report), aligned=True),
        Folded([_checklist(name, trial) for name, trial in named]),
    ]


def _checklist(name: str, trial: Trial) -> Document:
    rows: list[list[Cell]] = [
        [mark.item, "critical" * mark.critical, Words(mark.status, _TONES[mark.status]), mark.reason]
        for mark in trial.marks
    ]
    badge = Words("passed", "good") if trial.critical else Words("failed", "bad")
    return [
        Heading(name, badge),
        Table(rows, ("item", "", "status", "reason")),
        Verbatim(trial.deliverable, "The work"),
    ]


def _block(report: SkillReport) -> str:
    rows = [("scenario", "arm", "critical", "accuracy", "ambiguities")] + [
        (
            "hold-out" if trial.holdout else _line(trial.scenario),
            trial.arm,
            "○" if trial.critical else "×",
            f"{round(trial.accuracy, 1):g}",
            str(len(trial.ambiguities)),
        )
        for trial in report.scenarios
    ]
    width = max(9, *(len(row[0]) for row in rows))
    deltas = [_line(f"{n}) {c.miss} → {c.item} → {c.edit}") for n, c in enumerate(report.changes, 1)]
    return "\n".join(
        [
            f"skill-eval {report.target}  stakes={report.stakes}  iterations={report.iterations}",
            *(f"{row[0]:<{width}}  {row[1]:<10}{row[2]:<10}{row[3]:<10}{row[4]}" for row in rows),
            "deltas: " + ("\n        ".join(deltas) or "0"),
            f"stop: {report.stop or 0}",
            "accepted ambiguities: " + (_line("; ".join(report.accepted_ambiguities)) or "0"),
        ]
    )


def _line(text: str) -> str:
    return " ".join(text.split())


def skill_tests(report: SkillReport) -> Iterator[Item]:
    for trial in report.scenarios:
        if trial.arm == "target":
            message = f"accuracy {trial.accuracy:.0f}, {'all' if trial.critical else 'not all'} critical items met"
            name = "hold-out" if trial.holdout else trial.scenario
            yield Item(report.target, name, "pass" if trial.critical else "fail", message)
