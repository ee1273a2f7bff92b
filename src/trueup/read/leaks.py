"""Keeps the truth out of what a judge is shown. A key that could be either truth or work is for the user to settle."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from trueup.domain.case import HIDDEN, SHOWN, TELLTALES, nested
from trueup.domain.errors import InputError, listed
from trueup.domain.hiding import TRUTH, is_entry, spelling, without_truth
from trueup.domain.paths import is_index, split_path, steps_of, value_at
from trueup.domain.role import role_of
from trueup.domain.scale import UNDECIDED, folded, number, pass_or_fail
from trueup.domain.transcript import is_message, is_plain
from trueup.read.cells import ROW, cell
from trueup.read.nested import rewritten, without_field
from trueup.read.options import TableOptions

if TYPE_CHECKING:
    from trueup.domain.rubric import Rubric
    from trueup.read.table import Table

_TRUTH_COLUMNS = ("label", "human_labels", "known_issues", "outcome")
_OF_A_VERDICT = re.compile(
    r"verdict|outcome|expected|gold|groundtruth|labels|(?:is)?correct|grade|(?:human|annotat|review|gold|expert).*|.+label"
)
# What a message is made of, in one form or another. A label's column may have any of these names.
_OF_A_MESSAGE = frozenset({"role", "from", "type", "name", "content", "value", "text", "parts", "data", "output"})
_TOOL_DATA = frozenset({"arguments", "args", "input", "output", "content", "parts", "toolcalls", "functioncall"})
_FEWEST_TO_TELL_A_COPY, _NEARLY_ALL = 6, 0.9
_OPENS_AN_OBJECT = r"^\s*[\[{]"

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Secrets:
    """What tells the truth from the work in one table."""

    names: frozenset[str] = TRUTH
    """The keys that may hold truth wherever they stand, in one spelling: ours, and those that were mapped."""
    hints: frozenset[str] = frozenset()
    """Those that hold truth only if their values look like it."""
    work: tuple[str, ...] = ()
    """The paths of `--show`."""
    holders: tuple[str, ...] = ()
    """The objects inside the work from which a label was taken. The rest of one may explain that label."""
    stored: bool = False
    """These are the cases of a corpus, whose work was looked at as it was captured."""


@dataclass
class _Sightings:
    """The values under one path, over all cases."""

    path: str
    row: int
    values: list[tuple[str | None, str | None]] = field(default_factory=list)
    """Each beside the label of its case."""


def without_secrets(table: "Table", options: TableOptions, mapped: dict[str, str]) -> "Table":
    """Applies `--hide`, and takes a label's mapped name out of entries and messages. `mapped` covers every table."""
    paths = {ours.rpartition(".")[2]: steps_of(theirs) for ours, theirs in mapped.items() if theirs}
    whole = {spelling(steps[0]) for ours, steps in paths.items() if ours in _TRUTH_COLUMNS and steps[0] not in SHOWN}
    hints = {spelling(steps[-1]) for ours, steps in paths.items() if ours in HIDDEN}
    shown = tuple(_under_our_name(table, path) for path in options.show)
    holders = (_holder(table, path) for ours, path in mapped.items() if ours in _TRUTH_COLUMNS and path)
    table = replace(table, secrets=Secrets(TRUTH | whole, frozenset(hints), shown, tuple(filter(None, holders))))
    for path, ours in zip(options.show, shown, strict=True):
        if _is_found(table, ours):
            options.note("--show", path)
    for path in options.hide:
        if _is_found(table, _under_our_name(table, path)):
            table = _without_path(table, path, options)
    issues = {spelling(steps[0]) for ours, steps in paths.items() if ours == "known_issues"}
    return _without_mapped_names(table, whole - TRUTH, issues) if whole - TRUTH else table


def require_no_leak(table: "Table", rubric: "Rubric | None") -> None:
    """Refuses a table in which something that a judge would see could be the truth."""
    if table.secrets is None:
        return
    by_entry = bool(rubric and rubric.by_entry)
    for path in keys_taken_out(table, by_entry) if table.secrets.work else ():
        if _under_our_name(table, path) in table.secrets.work:
            raise InputError(f"--show {path}: beside the work it is always taken out. Move it into the work itself.")
    places = {(name,) for name in SHOWN} | set(rubric.places.values() if rubric else ())
    truth = {table.origins.get(name, name): name for name in HIDDEN if name in table}
    doubts: dict[str, tuple[int, str]] = {}
    for column, *steps in sorted(place for place in places if place[0] in table):
        own = table.origins.get(column, column)
        if own in truth:
            raise InputError(f"{table.source}: {own!r} is both the {truth[own]} and the {column}, which a judge sees")
        if column in table.telltales and not steps:
            raise InputError(
                f"{table.source}: a judge may not see the column {column!r}, since --map takes the answer from it. "
                f"Name the part that it needs, as in --map context={column}.FIELD."
            )
        for seen in _sightings(table, column, steps, by_entry):
            if why := _why_doubtful(seen, column, table.secrets):
                doubts[own + seen.path.removeprefix(column)] = seen.row, why
    if doubts:
        (path, (row, why)), *others = doubts.items()
        also = f" The same goes for {listed(other for other, _ in others)}." if others else ""
        raise table.fault(
            row,
            f"the judge would see {path}, which {why}. If that is truth, give --hide {path}. "
            f"If it is part of the work, give --show {path}.{also}",
        )


def keys_taken_out(table: "Table", by_entry: bool) -> list[str]:
    """Lists the keys of entries and messages that no judge is shown."""
    taken: dict[str, None] = {}
    for column in (name for name in SHOWN if name in table):
        for text in table.frame[column].filter(table.frame[column].str.contains(r"^\s*\[")):
            if (rest := without_truth(column, text, by_entry)) != text:
                left = {keys for keys, _ in _walk(nested(rest), (), into_tools=True)}
                gone = (keys for keys, _ in _walk(nested(text), ()) if keys not in left and keys[:-1] in {(), *left})
                taken |= dict.fromkeys(".".join((table.origins.get(column, column), *keys)) for keys in gone)
    return list(taken)


def stored_secrets(table: "Table", options: TableOptions) -> "Table":
    """Readies the cases of a corpus for `require_no_leak`."""
    if options.hide:
        raise InputError("--hide: a corpus is frozen. Give it to `attempts import` or `capture --from`.")
    shown = tuple(_under_our_name(table, path) for path in options.show)
    for path in (path for path, ours in zip(options.show, shown, strict=True) if _is_found(table, ours)):
        options.note("--show", path)
    telltales = frozenset(name for text in table.spellings(TELLTALES) for name in text.split("\n"))
    return replace(table, secrets=Secrets(work=shown, stored=True), telltales=telltales)


def _place(table: "Table", path: str) -> tuple[str, list[str]]:
    """Finds our column and the steps after it, for a path under either name."""
    ours = {theirs: name for name, theirs in table.origins.items() if name not in HIDDEN}
    column, steps = split_path(path, {*table.columns, *ours}) or (path, [])
    return column if column in table else ours.get(column, column), steps


def _under_our_name(table: "Table", path: str) -> str:
    column, steps = _place(table, path)
    return ".".join((column, *(step for step in steps if not is_index(step))))


def _holder(table: "Table", path: str) -> str | None:
    column, steps = _place(table, path)
    keys = [step for step in steps if not is_index(step)]
    return ".".join((column, *keys[:-1])) if column in SHOWN and len(keys) > 1 else None


def _is_found(table: "Table", path: str) -> bool:
    column, keys = split_path(path, table.columns) or (None, [])
    if column is None or not keys:
        return column is not None
    wanted = tuple(map(spelling, keys))
    cells = (nested(text) for text in table.frame[column])
    return any(tuple(map(spelling, found)) == wanted for value in cells for found, _ in _walk(value, (), True))


def _without_path(table: "Table", path: str, options: TableOptions) -> "Table":
    column, steps = _place(table, path)
    frame = table.frame.with_columns(without_field(table.frame[column], steps)) if steps else table.frame.drop(column)
    if not frame.equals(table.frame):
        options.note("--hide", path)
    return replace(table, frame=frame, hidden=(*table.hidden, path))


def _without_mapped_names(table: "Table", names: set[str], issues: set[str]) -> "Table":
    """In an entry, a key such as `human` goes only if it holds a label: it may be a turn of a chat."""
    own_words = (text for words in table.written.get("label", {}).values() for text in words)
    labels = {*map(folded, (*table.spellings("label"), *own_words)), *UNDECIDED}
    taken: dict[str, None] = {}

    def is_truth(item: dict[str, Any], key: str) -> bool:
        if spelling(key) not in names:
            return False
        if is_message(item):
            return spelling(key) not in _OF_A_MESSAGE
        word = folded(cell(item[key]) or "")
        return is_entry(item) and (spelling(key) in issues or word in labels or pass_or_fail(word) is not None)

    def cleaned(column: str, items: Any) -> Any:
        if not isinstance(items, list):
            return items
        for item in (item for item in items if isinstance(item, dict)):
            taken.update((f"{table.origins.get(column, column)}.{key}", None) for key in item if is_truth(item, key))
        return [
            {key: part for key, part in item.items() if not is_truth(item, key)} if isinstance(item, dict) else item
            for item in items
        ]

    frame = table.frame
    for column in (name for name in SHOWN if name in table and frame[name].str.contains(r"^\s*\[").any()):
        frame = frame.with_columns(rewritten(frame[column], lambda items, column=column: cleaned(column, items)))  # type: ignore[misc]
    return replace(table, frame=frame, hidden=(*table.hidden, *taken))


def _sightings(table: "Table", column: str, steps: Sequence[str], by_entry: bool) -> list[_Sightings]:
    texts = table.frame[column]
    labels = table.frame["label"] if "label" in table else pl.repeat(None, len(texts), dtype=pl.String, eager=True)
    found: dict[str, _Sightings] = {}
    start = tuple(step for step in steps if not is_index(step))
    # The work itself may well equal its label, as a classifier's answer does.
    whole = column not in ("output", "output_a", "output_b", "messages") and labels.count() > 0
    rows = pl.DataFrame({"row": table.frame[ROW], "text": texts, "label": labels})
    short = texts.str.len_chars() <= 40
    for row, text, label in rows.filter(texts.str.contains(_OPENS_AN_OBJECT) | (short & whole)).iter_rows():
        value = value_at(nested(without_truth(column, text, by_entry)), steps)
        own = [(start, value)] if isinstance(value, str | int | float) and whole else []
        for keys, part in (*own, *_walk(value, start)):
            path = ".".join((column, *keys))
            text = None if isinstance(part, dict | list) else cell(part)
            found.setdefault(path, _Sightings(path, row)).values.append((text, _as_written(table, label)))
    return list(found.values())


def _as_written(table: "Table", label: str | None) -> str | None:
    return next(iter(table.written.get("label", {}).get(label or "", ())), label)


def _walk(value: Any, keys: Keys, into_tools: bool = False) -> Iterator[tuple[Keys, Any]]:
    """Yields every key with its value. What tools were given and gave back is the work's own."""
    if isinstance(value, str):
        inner = nested(value)
        yield from () if isinstance(inner, str) else _walk(inner, keys, into_tools)
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, keys, into_tools)
    elif isinstance(value, dict) and (into_tools or not is_plain(value)):
        closed = _TOOL_DATA if not into_tools and is_message(value) else ()
        for key, part in value.items():
            yield (*keys, str(key)), part
            is_structured_reply = key == "content" and isinstance(part, dict) and value.get("role") != "tool"
            if spelling(key) not in closed or is_structured_reply:
                yield from _walk(part, (*keys, str(key)), into_tools)


def _why_doubtful(seen: _Sightings, column: str, secrets: Secrets) -> str | None:
    path = [spelling(key) for key in seen.path.split(".")]
    if any(path[: len(own)] == own for own in ([spelling(key) for key in its.split(".")] for its in secrets.work)):
        return None
    name = path[-1] if seen.path != column else ""
    hinted = name in secrets.names | secrets.hints or _OF_A_VERDICT.fullmatch(name) is not None
    pairs = [(_meaning(text), _meaning(label)) for text, label in seen.values if text is not None and label]
    telling = hinted or (len(pairs) >= _FEWEST_TO_TELL_A_COPY and len({text for text, _ in pairs}) > 1)
    if not (secrets.stored and column in SHOWN) and (why := _why_by_name(seen, path, hinted, secrets)):
        return why
    alike = sum(text == label for text, label in pairs)
    return "equals the label" if pairs and telling and alike >= _NEARLY_ALL * len(pairs) else None


def _why_by_name(seen: _Sightings, path: list[str], hinted: bool, secrets: Secrets) -> str | None:
    column, name = path[0], path[-1] if len(path) > 1 else ""
    words = [folded(text) for text, _ in seen.values if text is not None]
    # Writing the work under an entry's `output` says that its `label` is its own.
    declared = len(path) > 2 and column.startswith("output") and path[1] == "output" and name == "label"
    is_turn = column == "messages" and len(path) == 2 and name in _OF_A_MESSAGE
    if name in secrets.names and not (declared or is_turn):
        return "is named like the truth"
    if any(path[:-1] == [spelling(key) for key in holder.split(".")] for holder in secrets.holders):
        return "stands beside the label"
    if name == "role" and any(map(role_of, words)) and column != "messages":
        return "names a control"
    if hinted and not is_turn and any(pass_or_fail(word) and number(word) is None for word in words):
        return "reads as a verdict"
    return None


def _meaning(text: str) -> str:
    return pass_or_fail(folded(text)) or folded(text)
