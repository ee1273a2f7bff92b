"""The cases that may be drawn for labelling, with the verdicts that guide the draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from trueup.checks.outcomes import Outcomes, Subject, line_up
from trueup.checks.truth import NONE, Truth
from trueup.domain.case import SHOWN
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest, digest_bytes
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.judgment_table import KEY, commonest_cause, completed
from trueup.domain.labelling import Labelling
from trueup.domain.role import HOLDOUT, is_holdout, role_of
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.ledger.database import Ledger
from trueup.ledger.frames import store_corpus, store_frame
from trueup.ledger.rubrics import store_rubric
from trueup.project.leakage import case_contents
from trueup.project.recorded import Recording
from trueup.read.cases import require_work
from trueup.read.table import Table
from trueup.stats.design import Codes, Floats
from trueup.stats.guided import draw

MOST_DRAWN = 5000
"""More than a team labels. It keeps the page quick on a table of any size."""


@dataclass(frozen=True, eq=False)
class Pool:
    corpus: Corpus
    scale: Scale
    rubric: Rubric | None
    judgments: pl.DataFrame
    on_trial: Subject
    fingerprint: str | None = None
    notes: Sequence[str] = ()

    def without_verdicts(self) -> list[str]:
        """A note, or a refusal where they are most: no label would tell anything of a judge that does not answer."""
        _, judge, variant = self.on_trial
        own = self.judgments.filter(pl.col("variant").eq_missing(variant), pl.col("criterion").is_null(), judge=judge)
        if (causes := own["cause"].drop_nulls()).is_empty():
            return []
        found = f"{len(causes):,} of {len(own):,} answers hold no verdict; mostly, {commonest_cause(own)}"
        if 2 * len(causes) > len(own):
            raise InputError(f"{judge}: {found}. Mend that before anyone labels.")
        return [f"{found}."]

    def drawn(self, ledger: Ledger, name: str, holdout: float, seed: int) -> Labelling:
        """Fixes the order of labelling, and saves the cases in it."""
        lined = line_up(self.corpus, self.scale, self.judgments)
        own, frame = lined[self.on_trial], self.corpus.frame
        order, draws = draw(*verdicts_and_dissent(lined, self.on_trial), _lots(frame["id"], f"draw {seed}"))
        order = order[:MOST_DRAWN]
        cases = _with_holdout(Corpus(frame[order]), own.truth, order, holdout)
        first = own.rows.filter(own.first & np.isin(own.case, order)).select(*KEY, "verdict", "cause", "reason")
        if self.rubric:
            store_rubric(ledger, self.rubric)
        return Labelling(
            name=name,
            scale=self.scale,
            judge=self.on_trial.judge,
            fingerprint=self.fingerprint,
            variant=self.on_trial.rubric,
            rubric_version=self.rubric.version if self.rubric else None,
            corpus=store_corpus(ledger, cases),
            judgments=store_frame(ledger, completed(first)),
            draws=store_frame(ledger, pl.DataFrame({"stratum": draws.stratum[:MOST_DRAWN], "key": _keys(cases)})),
            sizes=tuple(draws.sizes.tolist()),
        )


def real_work(cases: Table, notes: list[str]) -> Table:
    """The cases of one stage, without those that were planted or are controls."""
    if len(stages := cases.names("stage").unique(maintain_order=True)) > 1:
        raise InputError(f"{cases.source}: label one stage at a time. Choose of {listed(stages)}: --where stage=NAME")
    made = cases.converted("role", lambda text: role_of(text) is not None, pl.Boolean).fill_null(False)
    if made.all():
        raise InputError(f"{cases.source}: every case is planted or a control, so there is nothing to label")
    if made.any():
        notes.append(f"Left out {made.sum():,} cases that are planted or controls.")
    return cases.using(cases.frame.filter(~made))


def at_most(cases: Table, most: int, seed: int, notes: list[str]) -> Table:
    """A random part of the cases. A larger one holds a smaller one, whose replies are paid for."""
    if (total := cases.frame.height) <= most:
        return cases
    notes.append(f"The draw is from a random {most:,} of the {total:,} cases. --pool changes that.")
    return cases.using(cases.frame[np.sort(np.argsort(_lots(cases.frame["id"], f"pool {seed}"))[:most])])


def recorded_pool(read: Recording, chosen: Table, judges: Sequence[object]) -> Pool:
    """Those of the `chosen` cases that the judge on trial was asked about."""
    rubric = next(iter(read.rubrics), None)
    require_work(chosen, rubric, read.scale)
    subject = _subject(read.judgments, chosen.names("stage")[0], judges)
    own = read.judgments.filter(pl.col("judge") == subject.judge, pl.col("variant").eq_missing(subject.rubric))
    judged = Corpus(read.corpus.frame.filter(pl.col("id").is_in(ids["id"].implode()) for ids in (own, chosen.frame)))
    if not len(judged):
        raise InputError(f"{chosen.source}: {subject.judge} was asked about none of the cases to draw from")
    unasked = chosen.frame.height - len(judged)
    notes = [f"Left out {unasked:,} cases that {subject.judge} was not asked about."] if unasked else []
    return Pool(judged, read.scale, rubric, read.judgments, subject, notes=[*read.notes, *notes])


def _subject(judgments: pl.DataFrame, stage: str | None, judges: Sequence[object]) -> Subject:
    """The judge named, else the first in the table, under the first of its rubrics."""
    if len(judges) > 1:
        raise InputError("with recorded verdicts, --judge names the one to measure. All the others guide the draw.")
    present = judgments.filter(pl.col("criterion").is_null()).select("judge", "variant").unique(maintain_order=True)
    for judge, variant in present.iter_rows():
        if not judges or str(judges[0]).strip().casefold() == judge.casefold():
            return Subject(stage, judge, variant)
    if not judges:
        raise InputError("the verdicts are of single criteria. Choose one with --where criterion=NAME")
    known = listed(present["judge"].unique(maintain_order=True))
    raise InputError(f"the verdicts hold none by {shown(judges[0])}. Their judges are: {known}")


def _with_holdout(cases: Corpus, whole: Truth, rows: Codes, share: float) -> Corpus:
    """By a case's group or text and no seed, so that it stays on its side in every labelling."""
    roles = whole.corpus.column("role")
    reserved = roles.is_in(list(filter(is_holdout, roles.unique()))).fill_null(False).to_numpy()
    held = reserved[rows]
    if not reserved.any():
        units = case_contents(cases)
        if whole.design.cluster is not None:
            units = cases.column("group").str.to_lowercase().fill_null(units)
        held = _lots(units, HOLDOUT) < share
    role = pl.when(pl.Series(held)).then(pl.lit(HOLDOUT)).otherwise(cases.column("role"))
    return Corpus(cases.frame.with_columns(role=role))


def _keys(cases: Corpus) -> list[str]:
    """With its text in the key, a label cannot pass to other work that takes over the id."""
    return [digest(*cells) for cells in pl.DataFrame([cases.column(name) for name in ("id", *SHOWN)]).iter_rows()]


def _lots(keys: pl.Series, salt: str) -> Floats:
    """Uniform from 0 to 1, and fixed by the key: a new draw then asks mostly for cases that are labelled already."""
    return np.array([int(digest_bytes(f"{salt} {key}".encode())[:13], 16) / 16**13 for key in keys])


def verdicts_and_dissent(lined: Mapping[Subject, Outcomes], on_trial: Subject) -> tuple[Codes, Floats]:
    """For each case, the first verdict of the judge on trial, and the share of other opinions that differ from it.

    Each judge has one vote, divided among its trials, rubrics and orders.
    """
    own = lined[on_trial]
    cases = len(own.truth.label)
    measured = own.first & ~own.swapped
    verdict = np.full(cases, NONE, dtype=np.int16)
    verdict[own.case[measured]] = own.verdict[measured]

    tallies: dict[str, Floats] = defaultdict(lambda: np.zeros((2, cases)))
    for subject, outcomes in lined.items():
        rows = (outcomes.verdict != NONE) & (verdict[outcomes.case] != NONE)
        if outcomes is own:
            rows &= ~measured
        case = outcomes.case[rows]
        apart = np.sqrt(own.truth.distance[verdict[case], outcomes.verdict[rows]])
        tallies[subject.judge] += np.bincount(case, apart, cases), np.bincount(case, minlength=cases)
    against, opinions = np.stack(list(tallies.values()), 1)
    return verdict, (against / np.maximum(opinions, 1)).sum(0) / np.maximum((opinions > 0).sum(0), 1)
