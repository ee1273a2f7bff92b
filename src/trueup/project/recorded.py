"""Recorded verdicts, read as whole judgments on a frozen corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from trueup.checks.rubric.scored_cases import grades_a_rubric
from trueup.domain.case import structured
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.project.project import Project
from trueup.project.recorded_criteria import with_overall
from trueup.read.cases import freeze
from trueup.read.cells import cell, text_series
from trueup.read.fitting import as_meaning
from trueup.read.label_matching import require_same_work
from trueup.read.rubric import RubricSource
from trueup.read.scales import require_good_and_bad, scale_of
from trueup.read.table import Table
from trueup.read.verdicts import Recorded, answer_column, read_recorded, with_implied_verdicts


@dataclass(frozen=True, eq=False)
class Recording:
    corpus: Corpus
    scale: Scale
    rubrics: list[Rubric]
    judgments: pl.DataFrame
    as_read: Recorded
    grading: bool
    """The cases hold known issues or controls."""
    notes: list[str]


def read_recording(
    project: Project,
    cases: Table,
    verdicts: Table,
    rubrics: Sequence[RubricSource],
    author: str | None = None,
    scale: Scale | None = None,
) -> Recording:
    """The first rubric, if any is given, says what the verdicts mean. `scale` is for cases that cannot tell it."""
    project.options.require_found()
    require_same_work(cases, verdicts)
    verdicts = with_implied_verdicts(verdicts)
    cases = _labelled_for_criterion(cases, verdicts)
    meaning = [as_meaning(rubric, cases, project.options) for rubric in project.rubrics(rubrics)] if rubrics else []
    project.options.require_applied()
    rubric = meaning[0] if meaning else None
    scale = scale or scale_of(meaning, cases, verdicts)
    require_good_and_bad(scale, meaning, cases, verdicts)
    verdicts = with_replies_read(verdicts, scale, rubric)
    corpus = freeze(cases, scale, author)
    recorded = read_recorded(verdicts, corpus.frame["id"], scale, threshold_of(rubric, verdicts))
    grading = scale.kind != "pairwise" and grades_a_rubric(corpus)
    judgments = with_overall(recorded.judgments, verdicts.source, rubric, scale, grading)
    return Recording(corpus, scale, meaning, judgments, recorded, grading, [*verdicts.notes, *left_out(recorded)])


def left_out(recorded: Recorded) -> list[str]:
    if not len(unmatched := recorded.unmatched):
        return []
    examples = listed(map(shown, unmatched.unique(maintain_order=True).head(3)))
    return [f"Left out {len(unmatched):,} of the verdicts, whose ids match no case, such as {examples}."]


def threshold_of(rubric: Rubric | None, verdicts: Table) -> float | None:
    """The lowest score that goes through."""
    if rubric and rubric.scored and answer_column(verdicts) == "score":
        return rubric.lines.passing if rubric.lines.warn is None else rubric.lines.warn
    return rubric.parse.threshold if rubric and rubric.parse else None


def _labelled_for_criterion(cases: Table, verdicts: Table) -> Table:
    """A label may hold a score for each criterion. That of the verdicts' one criterion is meant."""
    if "criterion" not in verdicts or "label" not in cases or not cases.frame["label"].str.starts_with("{").any():
        return cases
    if len(names := verdicts.names("criterion").drop_nulls().unique(maintain_order=True)) != 1:
        raise InputError(f"{verdicts.source}: choose one of {listed(names)} with --where criterion=NAME")

    def own(text: str) -> str | None:
        held = structured(text)
        return (
            cell({slug(key): its for key, its in held.items()}.get(slug(names[0]))) if isinstance(held, dict) else text
        )

    return cases.using(cases.frame.with_columns(cases.converted("label", own, pl.String)))


_ANY_SCORE = Scale("ordinal", ())


def with_replies_read(verdicts: Table, scale: Scale, rubric: Rubric | None) -> Table:
    """A table that holds its verdicts is left as it is."""
    if "reply" not in verdicts or "verdict" in verdicts or "score" in verdicts:
        return verdicts
    from trueup.domain.exchange import Reply
    from trueup.judging.replies.verdict import read_reply

    parse = rubric.parse if rubric else None
    read = {text: read_reply(Reply(text), scale, parse) for text in verdicts.spellings("reply")}
    if scale.kind == "binary" and any(
        read_reply(Reply(text), _ANY_SCORE, parse).score not in (None, 0, 1)
        for text, said in read.items()
        if said.cause
    ):
        # Among scores of 8 and 9, a 1 is no pass.
        read = {text: read_reply(Reply(text), scale, parse, dict.fromkeys(("0", "1"))) for text in read}
    if read and not any(judgment.verdict for judgment in read.values()):
        raise InputError(
            f"{verdicts.source}: no reply holds a verdict that is {scale.describe()}. The first is "
            f"{shown(next(iter(read)))}. Say how to read it in a rubric's `parse:`, and give that with --rubric."
        )
    judgments = [read.get(text) for text in verdicts.frame["reply"]]
    frame = verdicts.frame
    for name in ("verdict", "score", "cause", "reason"):
        found = text_series(name, [judgment and getattr(judgment, name) for judgment in judgments])
        frame = frame.with_columns(found.fill_null(frame[name]) if name in verdicts else found)
    return verdicts.using(frame)
