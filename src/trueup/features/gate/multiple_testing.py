"""How many chances a judge has had to pass by luck, and the level that its bounds must therefore hold at."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from trueup.domain.arming import ScoringEntry, stage_key
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.report import load_report
from trueup.domain.result import CalibrationReport
from trueup.ledger import armings, labels, runs, scorings
from trueup.ledger.database import Ledger
from trueup.ledger.frames import load_corpus, load_frame
from trueup.ledger.schema import judging as schema
from trueup.project.leakage import case_contents
from trueup.stats.estimate import ALPHA, REPEATED_LOOKS_ALPHA

_KINDS_THAT_RANK = ("calibration", "comparison", "verdicts")


@dataclass(frozen=True)
class Chances:
    candidates: int
    """The judges and rubric versions that were measured on these cases."""
    looks: int
    """The samples and sets of replies that this judge and rubric were measured on since they last armed."""
    watched: bool = False
    """The cases were labelled with its figures in view, so the labelling may have stopped at a lucky moment."""

    @property
    def alpha(self) -> float:
        """Squared, so that trying without end adds up to a bounded risk."""
        return (REPEATED_LOOKS_ALPHA if self.watched else ALPHA) / self.candidates / self.looks**2

    @property
    def note(self) -> str | None:
        picked = [f"{self.candidates} judges or rubrics were tried on these cases"] * (self.candidates > 1)
        retried = [f"this one has had {self.looks} tries"] * (self.looks > 1)
        watched = ["its figures were in view during the labelling"] * self.watched
        if not (reasons := picked + retried + watched):
            return None
        return (
            f"Bounds must clear the floors at {1 - self.alpha:.2%}, not 95%, so they are wider than the intervals "
            f"shown: {', and '.join(reasons)}."
        )


@dataclass(eq=False)
class Tries:
    """What the ledger holds of other measurements, as seen from one scoring run."""

    ledger: Ledger
    scoring: scorings.Scoring

    def __post_init__(self) -> None:
        self._loaded: dict[str, pl.DataFrame] = {}
        self._overlaps: dict[str, pl.DataFrame] = {}

    def chances(self, entry: ScoringEntry, cases: Corpus) -> Chances:
        binding, contents = entry.binding, case_contents(cases)
        itself = binding.judge_fingerprint, binding.rubric_version
        armed = [a.time for a in armings.records(self.ledger, binding.stage) if a.time < self.scoring.started]
        since = max(armed, default="")
        candidates: set[tuple[str, str | None]] = {itself}
        sample = self._sample(self.scoring.corpus, binding.stage)
        looks = {(sample, entry.series)}
        for other in self._scorings:
            shared = self._stages_sharing(other.corpus, contents)
            for its in other.entries:
                if its.binding.stage in shared:
                    candidates.add((its.binding.judge_fingerprint, its.binding.rubric_version))
                if its.binding.fingerprint == binding.fingerprint and other.started > since:
                    looks.add((self._sample(other.corpus, binding.stage), its.series))
        labelled_for = {
            (its.fingerprint or its.judge, its.rubric_version or its.variant)
            for its in labels.all_labellings(self.ledger)
            if self._stages_sharing(its.corpus, contents)
        }
        candidates |= labelled_for
        most_in_one_run = 1
        for run in self._other_runs:
            if not (run.corpus and run.judgments and (shared := self._stages_sharing(run.corpus, contents))):
                continue
            report = load_report(run.report or "")
            if not isinstance(report, CalibrationReport):
                side_by_side = load_frame(self.ledger, run.judgments).select("judge", "variant").n_unique()
                most_in_one_run = max(most_in_one_run, side_by_side)
                continue
            results = [result for result in report.results if stage_key(result.stage) in shared]
            tried = {(result.fingerprint or result.judge, result.rubric_version or result.rubric) for result in results}
            candidates |= tried
            if itself in tried and run.started > since:  # In the same series it saw the very same replies.
                looks.add((sample, run.series))
        return Chances(max(len(candidates), most_in_one_run), len(looks), itself in labelled_for)

    @cached_property
    def _scorings(self) -> list[scorings.Scoring]:
        """Those that stopped before any verdict, such as for a wrong key, showed nothing."""
        started = scorings.newest(self.ledger)
        return [one for one in started if any(done for done, _ in scorings.progress_of(self.ledger, one.run))]

    @cached_property
    def _other_runs(self) -> list[runs.RunRow]:
        return runs.newest(self.ledger, schema.runs.c.kind.in_(_KINDS_THAT_RANK))

    def _stages_sharing(self, corpus: str, contents: pl.Series) -> set[str]:
        if corpus not in self._overlaps:  # Of another corpus, only what this run also holds is kept.
            own = self._cases(self.scoring.corpus)["content"].implode()
            self._overlaps[corpus] = self._read(corpus).filter(pl.col("content").is_in(own))
        if (overlap := self._overlaps[corpus]).is_empty():
            return set()
        return set(map(stage_key, overlap.filter(pl.col("content").is_in(contents.implode()))["stage"].unique()))

    def _sample(self, corpus: str, stage: str) -> str:
        """The same for two corpora that differ only in other stages, or in columns that decide nothing."""
        return digest(self._cases(corpus).filter(stage=stage).sort("id").rows())

    def _cases(self, corpus: str) -> pl.DataFrame:
        if corpus not in self._loaded:
            self._loaded[corpus] = self._read(corpus)
        return self._loaded[corpus]

    def _read(self, corpus: str) -> pl.DataFrame:
        cases = load_corpus(self.ledger, corpus)
        columns = {name: cases.column(name) for name in ("id", "stage", "label")}
        return pl.DataFrame(columns | {"content": case_contents(cases)})
