"""A case as a fixture: its role, expected outcome, persona and metric."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import polars as pl

from trueup.domain.case import structured
from trueup.domain.errors import suggestion
from trueup.domain.scale import UNDECIDED, folded
from trueup.read.cells import cell
from trueup.read.table import Table
from trueup.read.text import read_text

Role = Literal["textbook_positive", "textbook_negative", "negative_control", "boundary", "disagreement_candidate"]

EMPTY_LIST = "(none)"
"""The class of a reply whose list of findings is empty."""

Answers: TypeAlias = tuple[str | None, ...]
"""One arm's class in each trial, or None where the trial gave no verdict."""


@dataclass(frozen=True, slots=True)
class Fixture:
    role: Role | None = None
    expected: tuple[str, ...] = ()
    """Any of these classes is right."""
    intent: str | None = None
    persona: str | None = None
    metric: str | None = None
    """The field of the reply that holds this fixture's class."""


_ROLES: dict[str, Role] = {
    **{role: role for role in get_args(Role)},
    "positive": "textbook_positive",
    "negative": "textbook_negative",
    "control": "negative_control",
    "explicit_negative_control": "negative_control",
    "ambiguous": "boundary",
    "ambiguous_boundary": "boundary",
    "boundary_case": "boundary",
    "disagreement": "disagreement_candidate",
    "stable_disagreement": "disagreement_candidate",
    "stable_disagreement_candidate": "disagreement_candidate",
}
_EXPECTED = ("expected", "expected_outcome", "expected outcome", "expected-outcome", "expectedoutcome")
_NOT_PREDICTED = UNDECIDED | {"?", "-", "any", "unknown"}
_LONGEST_FILE_NAME = 200


def fixtures_in(cases: Table) -> dict[str, Fixture]:
    """Expected outcomes are left as they were written."""
    expected = next((name for name in _EXPECTED if name in cases), "expected")
    texts = (cases.converted(name, lambda t: t.strip() or None, pl.String) for name in ("intent", "persona", "metric"))
    columns = cases.converted("role", _role, pl.String), cases.converted(expected, str, pl.String), *texts
    rows = pl.DataFrame(columns).rows()
    distinct = {row: Fixture(row[0], _outcomes(row[1]), *row[2:]) for row in set(rows)}
    return {name: distinct[row] for name, row in zip(cases.frame["id"].to_list(), rows, strict=True)}


def persona_profile(persona: str, folders: Iterable[Path]) -> str:
    """The text of the file that the persona names, where one of `folders` holds it. Else the persona itself."""
    if len(persona.encode()) < _LONGEST_FILE_NAME and persona.isprintable():
        for folder in folders:
            for path in (folder / "personas" / f"{persona}.md", folder / persona):
                if path.suffix in (".md", ".txt") and path.is_file() and folder.resolve() in path.resolve().parents:
                    return read_text(path).strip()
    return persona


def _role(text: str) -> Role | None:
    """Other commands have roles of their own, so only a near miss is a fault."""
    word = re.sub(r"[\s_-]+", "_", text.strip().casefold())
    within = [role for role in get_args(Role) if role in word]
    if word not in _ROLES and (hint := suggestion(word, _ROLES, cutoff=0.85) or suggestion(word, within, cutoff=0)):
        raise ValueError(f"is not a role.{hint}")
    return _ROLES.get(word)


def _outcomes(written: str | None) -> tuple[str, ...]:
    value = structured(written)
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    if value == []:
        return (EMPTY_LIST,)
    parts = map(cell, value) if isinstance(value, list) else re.split(r"\||\s+or\s+", cell(value) or "")
    return tuple(part.strip() for part in parts if part and folded(part) not in _NOT_PREDICTED)
