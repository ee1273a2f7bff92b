"""`--pass`: turns a team's own words into pass and fail, and asks for it where they could go either way."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from trueup.domain.case import structured
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.label_words import (
    FALSE_WORDS,
    LABEL,
    TRUE_WORDS,
    VERDICT,
    meanings,
    passing_values,
    says_true_is_bad,
)
from trueup.domain.scale import FAIL, PASS, UNDECIDED, folded, number, pass_or_fail
from trueup.read.cells import cell
from trueup.read.options import TableOptions

if TYPE_CHECKING:
    from trueup.read.table import Table

MOST_STRAYS = 0.05
"""Beside two values that hold all but this share of the labels, a third is a slip and not a class."""

_MOST_OF_A_SLIP = 2
_LABEL_COLUMNS = ("label", "outcome")


def with_pass_and_fail(table: "Table", options: TableOptions) -> "Table":
    if not options.passing:
        return table
    for column in (name for name in (*_LABEL_COLUMNS, "human_labels") if name in table):
        table = _with_labels(table, column, options)
    answers = next((name for name in ("verdict", "score") if name in table and table.spellings(name)), None)
    return _with_verdicts(table, answers, options) if answers else table


def require_direction(table: "Table", column: str, of: str) -> None:
    """Refuses true and false under a name that says that true is bad."""
    name = table.origins.get(column, column)
    if column in table.written or not says_true_is_bad(name):
        return
    spellings = {folded(text): text.strip() for text in table.spellings(column)}
    if spellings.keys() - UNDECIDED and spellings.keys() <= TRUE_WORDS | FALSE_WORDS | UNDECIDED:
        good = next((text for word, text in spellings.items() if word in FALSE_WORDS), "false")
        bad = next((text for word, text in spellings.items() if word in TRUE_WORDS), "true")
        scope = f"{VERDICT}=" if of == VERDICT else ""
        raise InputError(
            f"{table.source}: the name {name!r} says that {bad} is bad work, where {bad} would count as a pass. "
            f"Say which value is good work: --pass {scope}{good}, or --pass {scope}{bad}."
        )


def which_passes(table: "Table", values: list[str]) -> InputError:
    return InputError(
        f"{table.source}: which of the labels {shown(values[0])} and {shown(values[1])} is good work? "
        "Say it with --pass VALUE. If neither is, give a rubric with `classes`."
    )


def is_two_valued(counts: dict[str, int]) -> bool:
    """Whether the labels are of two values, but for a few slips."""
    others = list(counts.values())[2:]
    is_score = len(counts) > 3 and all(number(word) is not None for word in counts)
    slips = max(others, default=0) <= _MOST_OF_A_SLIP and sum(others) <= MOST_STRAYS * sum(counts.values())
    return len(counts) > 1 and slips and not is_score


def word_counts(column: pl.Series) -> dict[str, int]:
    """Counts each `folded` value that is decided, the commonest first."""
    counts: dict[str, int] = {}
    for text, count in column.drop_nulls().alias("text").value_counts().iter_rows():
        if (word := folded(text)) not in UNDECIDED:
            counts[word] = counts.get(word, 0) + count
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _with_labels(table: "Table", column: str, options: TableOptions) -> "Table":
    votes = pl.Series([vote for text in table.spellings(column) for vote in _votes(text)], dtype=pl.String)
    counts = word_counts(votes if column == "human_labels" else table.frame[column])
    passing = passing_values(options.passing, LABEL)
    words = meanings(passing)
    if words.keys().isdisjoint(counts):
        return table
    _note_applied(options, LABEL, words, counts)
    others = [word for word in counts if word not in words]
    usually_good = [word for word in others if pass_or_fail(word) == PASS and number(word) is None]
    if usually_good and FAIL not in map(pass_or_fail, passing):
        raise InputError(f"{table.source}: {listed(map(shown, usually_good))} would fail. If not, add it with --pass.")
    # A stray is left as it is, for the usual message to name its row.
    if is_two_valued(counts):
        others = [word for word in others if word in list(counts)[:2]]
    words |= dict.fromkeys(others, FAIL)
    options.found.words.update(words)
    return _reworded(table, column, words)


def _with_verdicts(table: "Table", column: str, options: TableOptions) -> "Table":
    counts, passing = word_counts(table.frame[column]), passing_values(options.passing, VERDICT)
    as_labels = passing == passing_values(options.passing, LABEL)
    words = (options.found.words if as_labels else {}) | meanings(passing)
    others = [word for word in counts if word not in words]
    if len(others) == len(counts):
        return table
    if len(others) == 1 and FAIL not in words.values():
        words[others[0]] = FAIL
    elif column == "score" and others:
        return table  # Scores in between need a threshold.
    _note_applied(options, VERDICT, words, counts)
    return _reworded(
        table.using(table.frame.with_columns(verdict=column).drop({column} - {"verdict"})), "verdict", words
    )


def _note_applied(options: TableOptions, of: str, words: dict[str, str], counts: dict[str, int]) -> None:
    for text in options.passing:
        own = meanings(passing_values([text], of))
        if not own.keys().isdisjoint(counts):
            options.note("--pass", text)


def _reworded(table: "Table", column: str, words: dict[str, str]) -> "Table":
    def reworded(text: str) -> str | None:
        held = structured(text)
        if isinstance(held, dict):
            return cell({name: words.get(folded(cell(vote) or ""), vote) for name, vote in held.items()})
        if isinstance(held, list):
            return cell([words.get(folded(cell(vote) or ""), vote) for vote in held])
        return words.get(folded(text), text)

    frame = table.frame.with_columns(table.converted(column, reworded, pl.String))
    good = tuple(text.strip() for text in table.spellings(column) if words.get(folded(text)) == PASS)
    bad = tuple(text.strip() for text in table.spellings(column) if words.get(folded(text)) == FAIL)
    return replace(table, frame=frame, written=table.written | {column: {PASS: good, FAIL: bad}})


def _votes(text: str) -> list[str | None]:
    held = structured(text)
    return list(map(cell, held if isinstance(held, list) else held.values() if isinstance(held, dict) else [held]))
