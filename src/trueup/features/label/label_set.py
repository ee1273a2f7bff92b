"""A labelling with the answers given so far, and the weighted sample that they make."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from sqlalchemy import Connection

from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, shown
from trueup.domain.labelling import GivenLabel, Labelling, prevailing
from trueup.domain.scale import number_text
from trueup.ledger import labels
from trueup.ledger.frames import load_corpus, load_frame
from trueup.project.project import Project
from trueup.stats.design import Floats
from trueup.stats.guided import Draws

THE_FILE = "the cases file"


@dataclass(frozen=True, eq=False)
class LabelSet:
    id: str
    labelling: Labelling
    corpus: Corpus
    judgments: pl.DataFrame
    draws: Draws
    keys: list[str]
    answers: list[list[GivenLabel]]
    """For each case, in the order of drawing."""

    @classmethod
    def of(cls, project: Project, key: str | None) -> Self:
        sheet = cls.blank(project, key)
        with project.ledger.reading() as connection:
            return sheet.as_it_stands(connection)

    @classmethod
    def blank(cls, project: Project, key: str | None) -> Self:
        """Without its answers. By default it is the one opened last."""
        ledger = project.ledger_if_any
        if ledger is None or (key := key or labels.latest(ledger)) is None:
            raise InputError(
                "nothing is being labelled here. Start with: trueup label CASES --rubric FILE --judge SPEC"
            )
        labelling = labels.load_labelling(ledger, key)
        drawn, judgments = load_frame(ledger, labelling.draws), load_frame(ledger, labelling.judgments)
        draws = Draws(drawn["stratum"].to_numpy(), np.array(labelling.sizes))
        return cls(key, labelling, load_corpus(ledger, labelling.corpus), judgments, draws, drawn["key"].to_list(), [])

    def as_it_stands(self, connection: Connection) -> Self:
        """A label that the scale no longer allows is asked for again."""
        standing, scale = labels.standing(connection, self.labelling.name), self.labelling.scale
        answers = [[GivenLabel(THE_FILE, label)] if label else [] for label in self.corpus.column("label")]
        for its, key in zip(answers, self.keys, strict=True):
            for answer in standing.get(key, {}).values():
                label = answer.label and scale.read(answer.label)
                if label or answer.label is None:
                    its.append(replace(answer, label=label))
        return replace(self, answers=answers)

    def place_of(self, case: str) -> int:
        if (place := self.corpus.frame["id"].index_of(case)) is None:
            raise InputError(f"the case {shown(case)} is not in this labelling")
        return place

    def answer_by(self, member: str, place: int) -> GivenLabel | None:
        return next((answer for answer in self.answers[place] if answer.member == member), None)

    @cached_property
    def counted(self) -> int:
        """Answers count up to the first case without one, so that passing over hard cases cannot tilt the sample."""
        return next((place for place, answers in enumerate(self.answers) if not answers), len(self.answers))

    def weights(self, drawn: int) -> Floats:
        own = self.corpus.column("weight").head(drawn).cast(pl.Float64).fill_null(1).to_numpy()
        return np.asarray(own / self.draws.chances(drawn))

    @cached_property
    def sample(self) -> Corpus:
        """The cases that count, with their labels, their chances of being drawn and their weights."""
        return Corpus(
            self.corpus.frame.head(self.counted).with_columns(
                label=pl.Series(map(prevailing, self.answers[: self.counted]), dtype=pl.String),
                inclusion=pl.Series(map(number_text, self.draws.chances(self.counted)), dtype=pl.String),
                weight=pl.Series(map(number_text, self.weights(self.counted)), dtype=pl.String),
            )
        )
