"""A run's labelled cases beside their first verdicts, a page at a time."""

import json
import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from trueup.checks.outcomes import Subject
from trueup.domain.case import as_text
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError
from trueup.domain.report import load_report
from trueup.domain.result import CalibrationReport, Result
from trueup.domain.role import is_holdout
from trueup.features.runs.report import Disagreement, QuotedFinding
from trueup.judging.entries import SHUFFLED
from trueup.judging.view import visible
from trueup.ledger import runs
from trueup.ledger.database import Ledger
from trueup.ledger.frames import load_corpus, load_frame, store_corpus
from trueup.project.leakage import record_exposure
from trueup.project.project import Project

PAGE_SIZE = 20
DIFFERS = pl.col("verdict").ne_missing(pl.col("label"))
_RUNS_KEPT = 2


@dataclass(frozen=True)
class Answers:
    corpus: Corpus
    rows: pl.DataFrame
    """The first trial's judgments of labelled cases, with each case's `row`, `label` and `stage`."""
    corpus_id: str
    held_out: pl.Series
    """For each case, whether it is reserved for confirming a rubric. Those have no rows."""

    @classmethod
    def of(cls, ledger: Ledger, run: runs.RunRow) -> "Answers":
        if run.corpus is None or run.judgments is None:
            raise InputError(f"run {run.id} holds no verdicts to set beside labels")
        corpus = load_corpus(ledger, run.corpus)
        truth = pl.DataFrame([corpus.column(name) for name in ("id", "label", "stage")]).with_row_index("row")
        first = load_frame(ledger, run.judgments).filter(
            pl.col("criterion").is_null(), pl.col("order").ne_missing(SHUFFLED)
        )
        if first["trial"].min() != first["trial"].max():
            first = first.filter(pl.col("trial") == pl.col("trial").min().over("judge", "variant"))
        roles = corpus.column("role")
        held_out = roles.is_in([role for role in roles.drop_nulls().unique() if is_holdout(role)]).fill_null(False)
        shown = ~held_out & truth["label"].is_not_null()
        if first["id"].equals(truth["id"]):  # As in most large recordings, where the join would take longest.
            rows = truth.hstack(first.drop("id")).filter(shown)
        else:
            rows = truth.filter(shown).join(first, on="id", maintain_order="left_right")
        return cls(corpus, rows, run.corpus, held_out)

    @property
    def notes(self) -> list[str]:
        held = int(self.held_out.sum())
        return [f"The hold-out ({held:,} of the cases) stays hidden, so that it can confirm an edit."] if held else []

    def show(self, ledger: Ledger, rows: pl.DataFrame) -> list[Disagreement]:
        """An error among them exposes every case but the hold-out."""
        found = []
        for row, case in zip(rows.iter_rows(named=True), self.corpus.cases(rows["row"].to_list()), strict=True):
            try:
                view = visible(case, None)
            except InputError:  # Recorded verdicts need no readable transcript.
                view = {}
            shown = {name: as_text(value) for name, value in view.items() if value and name != "messages"}
            findings = json.loads(row["detail"] or "{}").get("findings", ())
            evidence = [QuotedFinding(**finding) for finding in findings if finding.get("supported", True)]
            found.append(Disagreement(**row | {"rubric": row["variant"]}, shown=shown, evidence=evidence))
        if any(case.verdict != case.label for case in found):
            record_exposure(ledger, store_corpus(ledger, self._open) if self.held_out.any() else self.corpus_id)
        return found

    @cached_property
    def _open(self) -> Corpus:
        return Corpus(self.corpus.frame.filter(~self.held_out))


class Shelf:
    """Keeps the answers of the last few runs that were opened, so that turning a page reads nothing again."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str | None, str | None], Answers] = OrderedDict()
        self._loading = threading.Lock()

    def answers(self, ledger: Ledger, run: runs.RunRow) -> Answers:
        with self._loading:
            key = run.corpus, run.judgments  # Both are hashes of content, so nothing here goes stale.
            self._kept[key] = self._kept.pop(key) if key in self._kept else Answers.of(ledger, run)
            if len(self._kept) > _RUNS_KEPT:
                self._kept.popitem(last=False)
            return self._kept[key]


@dataclass(frozen=True)
class CasePage:
    run: str
    result: Result
    cases: list[Disagreement]
    total: int
    pages: int
    notes: list[str]


def judged_cases(
    shelf: Shelf, run: str, subject: Subject, cell: tuple[str, str] | None = None, page: int = 1
) -> CasePage:
    """Of one of the run's results: the cases with the label and verdict in `cell`, else those where the two differ."""
    with Project() as project:
        ledger, row = _found(project, run)
        saved = load_report(row.report) if row.report else None
        results = saved.results if isinstance(saved, CalibrationReport) else []
        if (its := next((r for r in results if (r.stage, r.judge, r.rubric) == subject), None)) is None:
            raise InputError(f"run {row.id} has no such result")
        answers = shelf.answers(ledger, row)
        chosen = answers.rows.select(
            pl.arg_where(
                (pl.col("judge") == its.judge)
                & (pl.col("variant").is_null() | pl.col("variant").eq_missing(its.rubric))
                & pl.col("stage").eq_missing(its.stage)
                & ((pl.col("label") == cell[0]) & (pl.col("verdict") == cell[1]) if cell else DIFFERS)
            )
        ).to_series()
        cases = answers.show(ledger, answers.rows[chosen.slice(min(len(chosen), (page - 1) * PAGE_SIZE), PAGE_SIZE)])
        return CasePage(row.id, its, cases, len(chosen), -(-len(chosen) // PAGE_SIZE), answers.notes)


def read_ahead(shelf: Shelf, run: str) -> None:
    """Shows nothing, so it exposes nothing."""
    with Project() as project:
        ledger, row = _found(project, run)
        if row.corpus and row.judgments:
            shelf.answers(ledger, row)


def _found(project: Project, run: str) -> tuple[Ledger, runs.RunRow]:
    if (ledger := project.ledger_if_any) is None:
        raise InputError("nothing has been run here yet. Start with: trueup calibrate")
    return ledger, runs.find(ledger, run)
