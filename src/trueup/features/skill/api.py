"""Does this skill make an agent better than it is without one?"""

import os
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import Progress
from trueup.features.skill.report import SkillReport
from trueup.features.skill.scenarios import Skill, Suite, find_scenarios, parse_skill, read_suite, skill_path
from trueup.features.skill.target import SkillRound, SkillTarget
from trueup.features.skill.trial import Team
from trueup.ledger import events
from trueup.ledger.database import Ledger
from trueup.project import leakage
from trueup.project.project import JudgeSource, Project
from trueup.project.run import Run, RunSettings
from trueup.project.writers import USER, UnavailableError, open_writer
from trueup.read.text import read_text
from trueup.tuning import loop as hardening
from trueup.tuning import revisions
from trueup.tuning.user_edits import UserEdits

_FROZEN = "frozen_scenarios"
_LIKELY_ITERATIONS = 5


def skill(
    target: str | PathLike[str],
    executor: JudgeSource | None = None,
    *,
    reviewer: JudgeSource | None = None,
    scenarios: str | PathLike[str] | None = None,
    stakes: str | None = None,
    harden: bool = False,
    editor: JudgeSource | None = None,
    no_edit: bool = False,
    apply: bool = False,
    new_run: bool = False,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> SkillReport:
    """Measure a skill against a baseline without it and, with `harden`, mend it one change at a time.

    With no `editor`, the loop pauses for the user to edit the file, and the same call resumes it.
    """
    limits, path = RunSettings(budget, concurrency, confirm, on_progress), skill_path(target)
    if not harden and (editor or apply or no_edit):
        raise InputError("--editor, --no-edit and --apply need --harden")
    with Project() as project:
        text = read_text(path)
        source = Path(scenarios) if scenarios else find_scenarios(path)
        read = read_suite(source, path, project.settings.root, stakes)
        suite, (current, remarks) = read.suite, parse_skill(text, path, read.paths)
        if harden and (shortfall := suite.shortfall()):
            raise InputError(f"{source}: {shortfall}. Turn it into scenarios with: trueup skill init {path}")
        report = SkillReport(target=str(path), stakes=suite.tier.name, state="unmeasured", notes=remarks)
        if suite.imported and suite.holdout and not harden:
            report.notes.append(f"{suite.holdout.name} is kept as the hold-out: only --harden runs it.")
        try:
            doer = open_writer(project, executor)
            marker = open_writer(project, reviewer) if reviewer else doer
        except UnavailableError as lack:
            report.skipped = str(lack)
            return report
        model = open_writer(project, editor) if editor and editor != USER else None
        rounds = 2 * (2 + (_LIKELY_ITERATIONS if harden else 0))
        sample = Team(doer, marker, "unasked" if fresh else "")
        limits.approve(project, lambda: [sample.trial(current, s, "target") for s in suite.working], rounds)

        ledger, name = project.ledger, Path(os.path.relpath(path.resolve(), project.settings.root.resolve())).as_posix()
        frozen = _require_frozen(ledger, name, suite, source, new_run)
        asked = digest(name, suite.version, doer.fingerprint, marker.fingerprint, model and model.fingerprint)
        with Run(project, report.kind, [asked, harden], limits, fresh=fresh) as run:
            edits = UserEdits(ledger, asked, text, no_edit, run.series) if harden and not model else None
            loop = edits.loop if edits else digest(asked, run.series, text, dict(current.references))
            holdout = [suite.holdout.identity] if suite.holdout else []
            if harden and leakage.spent(ledger, but=loop).intersection(holdout):
                raise InputError(f"{source}: its hold-out is spent. Write a new one, and run again with --new-run.")

            def parse(version: str) -> Skill:
                return parse_skill(version, path, read.paths)[0]

            def freeze() -> None:
                if not frozen:
                    events.record(ledger, _FROZEN, name, {"version": suite.version})

            def spend(final: Skill) -> None:
                leakage.spend(ledger, loop, digest(final.text, dict(final.references)), holdout)

            original = parse(edits.original) if edits else current
            team = Team(doer, marker, edits.series if edits else run.series)
            measured = SkillTarget(run, team, suite, original, model or edits, parse, freeze, spend, report)
            course = hardening.harden(measured, report) if harden else _once(measured, report)
            if edits and report.stop != "paused" and not run.stopped:
                edits.end()
            if measured.baseline:
                _conclude(report, measured.baseline, course, harden)
                _hand_over(report, course, path, text, apply)
            elif report.mismatches:
                report.state = "fail"
            return run.finish(report)


def _require_frozen(ledger: Ledger, name: str, suite: Suite, source: Path, new_run: bool) -> bool:
    """Whether these scenarios are already the frozen ones."""
    versions = [event.data["version"] for event in events.history(ledger, _FROZEN, name)]
    if versions and versions[-1] != suite.version and not new_run:
        raise InputError(
            f"{source}: the scenarios, their files and the stakes were frozen at the first run, and have changed. "
            "Put them back, or start a new evaluation with --new-run."
        )
    return versions[-1:] == [suite.version]


def _once(target: SkillTarget, report: SkillReport) -> hardening.LoopHistory[SkillRound]:
    try:
        return hardening.LoopHistory([target.first()])
    except hardening.HaltedError as halt:
        report.notes.extend(halt.args)
        return hardening.LoopHistory()


def _conclude(
    report: SkillReport, baseline: SkillRound, course: hardening.LoopHistory[SkillRound], hardened: bool
) -> None:
    *earlier, last = course.history
    held = course.holdout.trials if course.holdout else []
    report.scenarios = [*(trial for pair in zip(baseline.trials, last.trials, strict=True) for trial in pair), *held]
    report.earlier = [trial for measured in earlier for trial in measured.trials]
    report.adds_nothing = not last.beats(baseline)
    report.accepted_ambiguities = list(dict.fromkeys(said for trial in last.trials for said in trial.ambiguities))
    if hardened and report.stop in (None, "paused"):
        return
    sound = report.stop in (None, "converged") and all(trial.critical for trial in (*last.trials, *held))
    report.state = "pass" if sound and not report.adds_nothing else "fail"


def _hand_over(
    report: SkillReport, course: hardening.LoopHistory[SkillRound], path: Path, on_disk: str, apply: bool
) -> None:
    first, last = course.history[0], course.history[-1]
    report.diff, report.skill = revisions.diff(first.skill.text, last.skill.text, path.name), str(path)
    if last.skill.text == on_disk or report.stop in (None, "paused"):
        return
    earned = report.state == "pass" and last.accuracy >= first.accuracy
    if apply and not earned:
        report.notes.append(f"{path} was left as it is: the revision did not pass, or scores below the original.")
    if not (apply and earned and revisions.apply(path, on_disk, last.skill.text, report)):
        report.skill = str(revisions.save_copy(path, last.skill.text, "hardened"))
