"""What the readers of other tools share: work and its judgments, as the rows of a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeAlias

from trueup.domain import transcript
from trueup.domain.case import HIDDEN, SHOWN
from trueup.domain.errors import InputError
from trueup.domain.judgment_table import SCHEMA
from trueup.domain.names import column_name
from trueup.domain.scale import FAIL, PASS
from trueup.read.options import TableOptions
from trueup.read.tools import VERSIONS

Row: TypeAlias = dict[str, Any]

_MALFORMED = (InputError, AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError)
"""What reading a record raises when it has another shape than its tool gives it."""

_OURS = {*SHOWN, *HIDDEN, *SCHEMA, *VERSIONS, "author", "bounds", "reply", "sample", "time"} - {"context"}


@dataclass(frozen=True)
class Export:
    tool: str
    row_word: str
    rows: list[tuple[int, Row]]
    """Each with the number of the record that it came from."""
    numbered: bool = False
    """The ids are the tool's own count, so another file's `3` need not be this one's."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class JudgedWork:
    """One piece of work, and what each of the tool's judges made of it."""

    work: Row
    judgments: list[Row]
    error: str | None = None
    """What stopped the tool before every judge had answered."""


def read_export(reader: str, document: Any, source: str, options: TableOptions) -> Export:
    try:
        export: Export = import_module(f"trueup.read.tools.{reader}").read(document, options)
    except _MALFORMED as error:
        raise InputError(f"{source}: {_malformed(error)}") from None
    if not export.rows:
        raise InputError(f"{source}: this file of {export.tool} holds no output to judge")
    return export


def tabulated(
    tool: str, row_word: str, records: Iterable[Any], read: Callable[[Any], JudgedWork | None], numbered: bool = False
) -> Export:
    """`read` gives None where the model under test failed, and left nothing to judge."""
    found = list(_each(records, read, row_word))
    judged = [(place, item) for place, item in found if item]
    judgments = [judgment for _, item in judged for judgment in item.judgments]
    # A judge that broke is often left unnamed, and its row must still count against it.
    named = {judgment.get("variant"): judgment["judge"] for judgment in reversed(judgments) if judgment.get("judge")}
    for judgment in judgments:
        judgment["judge"] = judgment.get("judge") or named.get(judgment.get("variant"), tool)
    arms = dict.fromkeys((judgment["judge"], judgment.get("variant")) for judgment in judgments)
    rows = []
    for place, item in judged:
        answered = {(judgment["judge"], judgment.get("variant")) for judgment in item.judgments}
        lacking = [arm for arm in arms if arm not in answered] if item.error or not answered else []
        lack = {"verdict": None, "cause": "error" if item.error else "not_recorded", "reason": item.error}
        unanswered = [{"judge": judge, "variant": variant} | lack for judge, variant in lacking]
        rows += [(place, item.work | judgment) for judgment in item.judgments + unanswered or [{}]]
    failed = len(found) - len(judged)
    notes = [f"Left out {failed:,} of the {row_word}s, where the model under test failed and left no output."]
    return Export(tool, row_word, rows, numbered, notes if failed else [])


def own_fields(fields: Mapping[str, Any] | None, home: str) -> Row:
    """A data set's fields were written before the output, so its `label` is no label of that output.

    Such names are kept as `HOME.label`, for `--map` to reach.
    """
    return {f"{home}.{name}" if column_name(name) in _OURS else name: value for name, value in (fields or {}).items()}


def verdict_of(passed: bool) -> str:
    return PASS if passed else FAIL


def content_text(content: Any) -> str:
    """Return a message's content, which may be text or a list of parts, as text."""
    return "\n".join(turn.text for turn in transcript.turns([{"role": "user", "content": content}]))


def _malformed(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    cause = f"{error} is missing" if isinstance(error, KeyError) else "a field is of another kind than expected"
    return f"not as its tool writes it: {cause}"


def _each(records: Iterable[Any], read: Callable[[Any], JudgedWork | None], word: str) -> Iterator[tuple[int, Any]]:
    for place, record in enumerate(records, 1):
        try:
            yield place, read(record)
        except _MALFORMED as error:
            raise InputError(f"{word} {place}: {_malformed(error)}") from None
