"""Revises a rubric on some labelled cases, and keeps the revision only if the others confirm it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from trueup.checks.truth import Truth
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import FIRST_DRAW, Progress
from trueup.domain.rubric import Rubric
from trueup.features.improve import known_issues as safeguards
from trueup.features.improve import split as holdout
from trueup.features.improve.evaluator import Evaluator
from trueup.features.improve.objectives import Agreement, Catalogue, Steadiness
from trueup.features.improve.outcome import conclude
from trueup.features.improve.report import ImprovementReport
from trueup.features.improve.target import RubricTarget
from trueup.ledger.database import Ledger
from trueup.ledger.rubrics import store_rubric
from trueup.project import leakage
from trueup.project.case_file import read_with_issues
from trueup.project.issue_matching import decide_matches, first_chat_judge
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import Run, RunSettings
from trueup.project.setups import Setup, line_up_setups
from trueup.project.writers import USER, open_writer
from trueup.read.anchors import anchors_of, with_frozen
from trueup.read.cases import freeze
from trueup.read.documents import DOCUMENT_ENDINGS, front_matter
from trueup.read.fitting import fitted
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import SETTINGS, RubricSource, parse_rubric, rubric_text
from trueup.read.table import TableSource
from trueup.read.text import file_type, read_text
from trueup.stats.design import Mask
from trueup.tuning import revisions
from trueup.tuning.loop import harden
from trueup.tuning.user_edits import UserEdits

_LIKELY_PASSES = 8
"""How many times over the tuning cases a whole run is likely to pay for, hold-out included."""
_BY_ISSUES = "Known issues stand in for labels: a miss is work with an issue unflagged, and a false fail a false alarm."
_NOTHING_SOUND = "No case is sound work, so marking everything down would look as good. Add an expert_reference."
_ASK_AN_EDITOR = "What is left takes new wording: name a model as --editor, or give --editor user."
_CASES_FOR_SPREAD = 10


def improve(
    cases: TableSource,
    rubric: RubricSource | None = None,
    judge: JudgeSource | None = None,
    *,
    known_issues: str | PathLike[str] | None = None,
    matcher: JudgeSource | None = None,
    editor: JudgeSource | None = None,
    iterations: int = 6,
    no_edit: bool = False,
    apply: bool = False,
    seed: int = 0,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> ImprovementReport:
    """Try one change at a time on part of the labelled `cases`, then test the result once on a hold-out.

    `editor` is a model that proposes further changes, or "user" to pause for your own edits to the rubric's file.
    Known issues and controls that are too few to divide give a draft, which nothing confirms.
    """
    limits, by_user = RunSettings(budget, concurrency, confirm, on_progress), editor == USER
    if iterations < 1:
        raise InputError("iterations must be 1 or more")
    if no_edit and not by_user:
        raise InputError("--no-edit needs --editor user")
    with Project(TableOptions.of(**reading)) as project:
        read = read_with_issues(project, cases, known_issues, with_work=True)
        table = read.cases
        arm, *others = line_up_setups(project, table, several(rubric), several(judge)).arms
        if others:
            raise InputError("improve works on one rubric and one stage at a time. Choose with --where stage=NAME.")
        if arm.rubric is None:
            raise InputError("name the rubric to improve: --rubric FILE")
        if anchors := anchors_of(project.settings.root, arm.rubric):
            arm = replace(arm, corpus=freeze(with_frozen(table, anchors), arm.scale))
        known = safeguards.known_of(arm.corpus, arm.scale)
        corpus = safeguards.labelled_by_issues(arm.corpus, arm.scale, known)
        by_issues, arm = corpus is not arm.corpus, replace(arm, corpus=corpus)
        assert arm.rubric
        file = _file_of(rubric, project, arm)
        if file is None and (by_user or apply):
            raise InputError("--apply and --editor user need the rubric as a file")
        path = file or Path("rubric.md")
        on_disk = read_text(path) if file else rubric_text(arm.rubric, path)
        model = open_writer(project, editor) if editor and not by_user else None
        reader = project.judge(matcher, Path.cwd()) if matcher else first_chat_judge([arm.judge])

        def parse(text: str) -> Rubric:
            return fitted(parse_rubric(text, path), table, project.options)

        named = [reader.fingerprint] if reader and matcher else []
        ledger, asked = project.ledger, digest(arm.corpus.id, arm.judge.fingerprint, seed, *named)
        edits = UserEdits(ledger, digest(asked, str(path.resolve())), on_disk, no_edit) if by_user else None
        original = parse(edits.original) if edits else arm.rubric
        loop = edits.loop if edits else digest(asked, original.version, model and model.fingerprint, iterations)
        truth, identities = Truth.of(arm.corpus, arm.scale, arm.scale.classes), leakage.identities(arm.corpus)
        tuned = leakage.tuned_cases(ledger, arm.corpus).to_numpy()
        seen = _spent(ledger, identities, but=loop)
        if by_user:  # What the user has read cannot reach a model editor, but it does reach their own edits.
            seen |= leakage.shown_cases(ledger, arm.corpus).to_numpy()
        split = holdout.split(truth, identities, tuned, seen, seed)
        report = ImprovementReport(
            source=str(file or original.name), rubric=file and str(file), judge=arm.judge.name, state="unmeasured"
        )
        report.notes += read.notes
        if not (holdout.is_enough(truth, split.tuning) and holdout.is_enough(truth, split.holdout)):
            too_few, split = _too_few(split), holdout.without_holdout(known, tuned, _spent(ledger, identities))
            if not split.tuning:
                report.notes.append(too_few)
                return project.with_account(report)
            if rest := len(known) - len(split.tuning):
                report.notes.append(
                    f"Left {rest:,} of the cases alone: a hold-out needs {holdout.FEWEST_CASES} new ones."
                )
            report.notes += [_NOTHING_SOUND] * (not any(known[row].clean for row in split.tuning))
        elif by_issues:
            report.notes.append(_BY_ISSUES)
        first = replace(arm, rubric=original)
        tasks = [task for case in arm.corpus.cases(split.tuning) for task in first.tasks(case, FIRST_DRAW)]
        limits.approve(project, lambda: [arm.judge.plan(task) for task in tasks], _LIKELY_PASSES)

        # In this order, so that the original is known to be older than the tuning.
        store_rubric(ledger, original)
        tuning = Corpus(arm.corpus.frame[sorted({*split.tuning, *safeguards.guarded(known, split.tuning)})])
        leakage.record_tuning(ledger, tuning)

        def spend(final: Rubric) -> None:
            leakage.record_tuning(ledger, tuning, final)
            leakage.spend(ledger, loop, final.version, [identities[row] for row in split.holdout])
            store_rubric(ledger, final)

        with Run(project, report.kind, loop, limits) as run:
            decide = partial(decide_matches, ledger, run, matcher=reader)
            bench = Evaluator(run, arm, truth, original, known, by_issues, decide)
            aim = (Agreement if split.holdout else Catalogue)(bench, split.tuning)
            most_spread = project.settings.bars["spread"].target
            steady = Steadiness(bench, split.tuning[:_CASES_FOR_SPREAD], most_spread, aim) if known else None
            target = RubricTarget(bench, aim, steady, split.holdout, model or edits, iterations, parse, spend, report)
            course = harden(target, report)
            if report.stop is not None:
                conclude(report, course, target)
                report.notes += [_ASK_AN_EDITOR] * bool(report.draft and report.draft.left and not editor)
            if report.stop not in (None, "paused"):
                final = course.history[-1].rubric
                if report.draft and report.changes:
                    leakage.record_tuning(ledger, tuning, final)
                own = parse_rubric(on_disk, path).constants  # Those of --set stay out of the file.
                _hand_over(
                    report, final.changed(constants=own), path, edits.original if edits else on_disk, on_disk, apply
                )
                if edits:
                    edits.end()
            if report.holdout and leakage.exposed_cases(ledger, arm.corpus, original).gather(split.holdout).any():
                report.notes.append(
                    "The original was written after errors on the hold-out were shown: both figures are optimistic."
                )
            return run.finish(report)


def _file_of(rubric: RubricSource | None, project: Project, arm: Setup) -> Path | None:
    if rubric is None:
        return project.settings.root / str(project.settings.stage(arm.stage).rubric or project.settings.rubric)
    return None if isinstance(rubric, Rubric | Mapping) else Path(rubric)


def _spent(ledger: Ledger, identities: list[str], but: str | None = None) -> Mask:
    spent = leakage.spent(ledger, but)
    return np.array([identity in spent for identity in identities])


def _too_few(split: holdout.Split) -> str:
    used = f" {split.withheld:,} cannot be held out, as they were tuned on, shown or spent before." * bool(
        split.withheld
    )
    more = max(0, holdout.FEWEST_CASES - len(split.tuning)) + max(0, holdout.FEWEST_CASES - len(split.holdout))
    return (
        f"Nothing was tried. It takes {holdout.FEWEST_CASES} labelled cases to tune on and {holdout.FEWEST_CASES} to "
        f"hold out, each with more than one outcome, and there are {len(split.tuning)} and {len(split.holdout)}.{used} "
        + (f"Label at least {more} more." if more else "Label more cases of the rarer outcome.")
    )


def _hand_over(report: ImprovementReport, final: Rubric, path: Path, original: str, on_disk: str, apply: bool) -> None:
    if not report.improved and original != on_disk:
        report.rubric = str(revisions.save_copy(path, original, "original"))
        report.notes.append(f"{path} still holds your edits. The original is in {report.rubric}.")
    if not (report.improved or (report.draft and report.changes)):
        return
    unchanged = path.is_file() and parse_rubric(on_disk, path).version == final.version
    text = on_disk if unchanged else revised_text(final, on_disk, path)
    report.diff = revisions.diff(original, text, path.name)
    # A criterion's Python file is found from the rubric's folder.
    folder = path.parent if any(criterion.python for criterion in final.criteria) else Path()
    if report.draft:
        report.draft.file = str(path if unchanged else revisions.save_copy(path, text, "draft", folder))
        report.notes += [f"{path} was left as it is: --apply takes only a confirmed gain."] * (apply and not unchanged)
    elif not (unchanged or (apply and revisions.apply(path, on_disk, text, report))):
        report.rubric = str(revisions.save_copy(path, text, "improved", folder))


_SETTING = re.compile(r"(?m)^(?:#.*\n)*([\w-]+):.*\n(?:(?:[ \t-].*)?\n)*")


def revised_text(rubric: Rubric, older: str, path: Path) -> str:
    """What other tools keep in the front matter stays as it was written."""
    text = rubric_text(rubric, path)
    ours = SETTINGS - {"name"} | _settings(text).keys()
    held = {} if file_type(path) in DOCUMENT_ENDINGS else _settings(older)
    if not (theirs := "".join(lines for key, lines in held.items() if key.casefold() not in ours)):
        return text
    return text.replace("---\n", f"---\n{theirs}", 1) if front_matter(text) else f"---\n{theirs}---\n{text}"


def _settings(text: str) -> dict[str, str]:
    """From each key of the front matter to its lines."""
    block = front_matter(text)
    return {found[1]: found[0] for found in _SETTING.finditer((block and block[1]) or "")}
