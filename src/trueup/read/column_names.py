"""Puts a table's columns under our names: as `--map` says, and else by their usual names."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from trueup.domain.case import HIDDEN, LACKING, SHOWN, WORK
from trueup.domain.errors import InputError
from trueup.domain.hiding import turns_in
from trueup.domain.judgment_table import KEY
from trueup.domain.paths import split_path
from trueup.domain.scale import PAIR_WORDS, UNDECIDED, folded
from trueup.domain.usual_names import USUAL_NAMES, USUAL_PAIRS
from trueup.read.chat_columns import with_chat
from trueup.read.nested import column_at, dead_end, lacks, without_field
from trueup.read.options import TableOptions

if TYPE_CHECKING:
    from trueup.read.table import Table

OF_A_CASE = (
    *("id", *SHOWN, "label", "outcome", "human_labels", "known_issues", "role", "bounds"),
    *("author", "group", "stage", "weight", "inclusion"),
)
OF_A_VERDICT = (
    *KEY,
    "verdict",
    "score",
    "reason",
    "reply",
    "cause",
    "detail",
    "findings",
    "before_caps",
    "usd",
    "model",
)
OURS = frozenset({*OF_A_CASE, *OF_A_VERDICT, *HIDDEN, LACKING})
HEADER_NAMES = frozenset(
    {*SHOWN, *HIDDEN, "id", "author", "group", "stage", "judge", "variant", "trial", "order"}
    | {name for names in USUAL_NAMES.values() for name in names}
)
"""Those that tell a header from the rows around it."""

HOLDS_WORK = ("cases", "attempts")
_CHATS_SAMPLED = 50
_BESIDE_AN_ANSWER = {"ground_truth", "ground_truths", "reference", "reference_answer"}


def with_our_names(table: "Table", options: TableOptions) -> "Table":
    """The user's name for a column goes away, so that a rubric cannot reach the label under it."""
    table = _mapped(table, options)
    if options.noun in HOLDS_WORK and options.usual_names:
        return _by_usual_names(_with_chat(table, options), options)
    # A file of labels holds the work under the names that the cases have for it, if at all.
    cases = (its for (noun, _), its in options.found.tables.items() if noun in HOLDS_WORK)
    shared = {ours: theirs for its in cases for ours, theirs in its.origins.items() if ours in USUAL_NAMES}
    usable = {ours: theirs for ours, theirs in shared.items() if theirs in table and ours not in table}
    return _renamed(table, usable) if options.noun == "labels" else table


def _mapped(table: "Table", options: TableOptions) -> "Table":
    given = table.frame
    columns = {ours: theirs for ours, theirs in options.columns.items() if theirs}
    truth = {ours: column_at(given, theirs) for ours, theirs in columns.items() if ours in HIDDEN}
    # The truth is taken out of its cell before anything else is taken from there.
    frame, telltales, hidden = given, set[str](), list[str]()
    for ours, found in truth.items():
        holder, steps = split_path(columns[ours], given.columns) or ("", [])
        if found is not None and steps:
            frame = frame.with_columns(without_field(frame[holder], steps))
            telltales.add(holder)
            hidden.append(columns[ours])
    taken: dict[str, pl.Series] = {}
    for ours, theirs in columns.items():
        found = truth[ours] if ours in truth else column_at(frame, theirs)
        if found is None and theirs in hidden:
            found = column_at(given, theirs)  # `leaks` refuses it, where a judge would see it.
        if found is None:
            options.found.dead_ends.setdefault(theirs, dead_end(given, theirs, table.source))
        else:
            options.note("--map", theirs)
            taken[ours] = found
    origins = {ours: columns[ours] for ours in taken}
    # `--map answer=output` gives a slot its column, which stays ours.
    lent = {ours for ours, theirs in origins.items() if ours not in OURS and _is_work(theirs, origins)}
    origins = {ours: theirs for ours, theirs in origins.items() if ours not in lent}
    gone = {*origins.values(), *(ours for ours, theirs in options.columns.items() if not theirs)}
    kept = {name: column for name, column in frame.to_dict().items() if name not in gone}
    skipped = table.skipped
    for ours, path in origins.items():
        if path not in given.columns and taken[ours].has_nulls() and (absent := lacks(given, path)).any():
            skipped += (f"nothing at {path} in {absent.sum():,} of the rows",)
            if ours in WORK:
                kept[LACKING] = pl.Series([path if lacking else None for lacking in absent])
    shown = {*SHOWN, *(theirs for ours, theirs in origins.items() if ours in SHOWN)}
    return replace(
        table,
        frame=pl.DataFrame(kept | {ours: taken[ours] for ours in origins}),
        origins=origins,
        skipped=skipped,
        telltales=frozenset(telltales - shown),
        hidden=tuple(path for path in hidden if (split_path(path, shown) or ("", []))[1]),
    )


def _is_work(column: str, origins: dict[str, str]) -> bool:
    """Whether the column is one that a judge sees: by its own name, by a usual one or by --map."""
    if any(origins.get(name) == column for name in SHOWN):
        return True
    ours = column if column in SHOWN else next((ours for ours, names in USUAL_NAMES.items() if column in names), None)
    return ours is not None and ours not in origins


def _with_chat(table: "Table", options: TableOptions) -> "Table":
    if options.columns.get("messages") == "":
        return table
    frame, sources = with_chat(table.frame, [ours for ours in table.origins if ours != "messages"])
    named = [table.origins.get(name, name) for name in sources]
    # A prompt may have a slot for the system message, which is now also part of the chat.
    frame = frame.with_columns(table.frame[name] for name in sources if "system" in name)
    return replace(table, frame=frame, origins=table.origins | ({"messages": " + ".join(named)} if named else {}))


def _by_usual_names(table: "Table", options: TableOptions) -> "Table":
    """Only where one reading is possible: the table lacks our column, and has one other that could be it."""
    chosen = _pair_columns(table, options)
    for ours, names in USUAL_NAMES.items():
        candidates = [name for name in names if name in table and name not in table.origins]
        if len(candidates) == 1 and ours not in table and options.columns.get(ours) != "":
            chosen[ours] = candidates[0]
    if "output_a" in (*table.columns, *chosen) or "files" in table or _chats_hold_the_work(table, chosen.get("output")):
        chosen.pop("output", None)
    # In many data sets `answer` is the right answer, and the work stands in a column of some other name.
    if chosen.get("output") == "answer":
        others = {*table.columns} - OURS - {*chosen.values(), *table.origins} - _BESIDE_AN_ANSWER
        if any(holds_prose(table.frame[name]) for name in others):
            del chosen["output"]
    return _renamed(table, {ours: theirs for ours, theirs in chosen.items() if _is_of_the_case(table, theirs)})


def _pair_columns(table: "Table", options: TableOptions) -> dict[str, str]:
    """Two answers side by side are a pair, unless the labels say something else of them."""
    pairs = [pair for pair in USUAL_PAIRS if all(name in table and name not in table.origins for name in pair)]
    taken = any(name in table or name in options.columns for name in ("output", "output_a", "output_b"))
    if taken or len(pairs) != 1 or not {*map(folded, table.spellings("label"))} <= {*PAIR_WORDS, *UNDECIDED}:
        return {}
    return dict(zip(("output_a", "output_b"), pairs[0], strict=True))


def _chats_hold_the_work(table: "Table", candidate: str | None) -> bool:
    """Beside chats, a `response` is the work only where they all end before it."""
    if "messages" not in table or candidate is None:
        return False
    try:
        chats = [turns_in(text) for text in table.frame["messages"].drop_nulls().head(_CHATS_SAMPLED)]
    except InputError:
        return True
    return candidate == "answer" or any(chat[-1].role == "assistant" for chat in chats if chat)


def holds_prose(column: pl.Series) -> bool:
    texts = column.drop_nulls()
    return bool(texts.str.contains(r"\S\s+\S").any()) and 2 * texts.n_unique() > len(texts)


def _is_of_the_case(table: "Table", column: str) -> bool:
    """Beside verdicts, a `response` that differs between a case's rows is the judge's own."""
    if "id" not in table or not any(name in table for name in KEY[1:]):
        return True
    rows = table.frame.select("id", column).drop_nulls()
    return rows.n_unique() == rows["id"].n_unique()


def _renamed(table: "Table", names: dict[str, str]) -> "Table":
    frame = table.frame.rename({theirs: ours for ours, theirs in names.items()})
    return replace(table, frame=frame, origins=table.origins | names) if names else table
