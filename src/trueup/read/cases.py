"""A table of cases, checked and frozen as a corpus."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from trueup.domain.case import ASSUMED_WEIGHT, SHOWN, TELLTALES, WORK
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.domain.hiding import has_reply, turns_in
from trueup.domain.judgment_table import KEY
from trueup.domain.label_words import LABEL
from trueup.domain.scale import UNDECIDED, Scale, folded, number_text
from trueup.read.cells import ROW
from trueup.read.leaks import require_no_leak
from trueup.read.numbers import large_number
from trueup.read.options import TableOptions
from trueup.read.passing import require_direction
from trueup.read.table import Table, TableSource, read_table

if TYPE_CHECKING:
    from trueup.domain.rubric import Rubric

_MARKS_OF_OUR_WEIGHTS = ("inclusion", "labelled_by", ASSUMED_WEIGHT)
_OTHER_LABELS = (
    " For other labels, say which are good work with --pass VALUE, or give the rubric `classes` or a `scale`."
)
_ANSWERS = ("verdict", "score")
_OF_A_JUDGMENT = (*KEY[1:], *_ANSWERS, "reason", "cause", "detail", "usd")


@dataclass(frozen=True)
class CaseFile:
    cases: Table
    """One row a case, each with an id."""
    verdicts: Table | None
    """The verdicts that stand in the same file."""
    notes: list[str] = field(default_factory=list)
    """What was left out of work that is given as files."""


def read_cases(source: TableSource, options: TableOptions) -> CaseFile:
    table, notes = read_table(source, options, "cases"), list[str]()
    if "files" in table:
        from trueup.read.files_column import with_files_read  # It brings the settings and git with it.

        table, notes = with_files_read(table, source, options)
    answered = any(name in table for name in _ANSWERS) or bool(table.tool and "judge" in table and "reply" in table)
    # With verdicts beside them, a case may stand once for each judge, variant, trial and order.
    repeats_by = [name for name in KEY[1:] if name in table] if answered else []
    table = _with_ids(table, repeats_by)
    judged = (*_OF_A_JUDGMENT, *["reply"] * bool(table.tool)) if answered else ()
    own = [name for name in table.frame.columns if name not in judged]
    cases = table.using(pl.DataFrame([table.frame[name] for name in own]))
    if repeats_by:
        cases = _one_row_each(cases)
    else:
        require_unique(cases, ["id"], ". If that column holds no ids, give --map id=")
    options.found.update(cases)
    return CaseFile(cases, table if answered else None, notes)


def freeze(cases: Table, scale: Scale, author: str | None = None) -> Corpus:
    """`author` stands for every case that names none."""
    columns = [_labels(cases, scale), *(cases.names(n) for n in ("author", "group", "stage") if n in cases)]
    frame = cases.frame.with_columns(columns)
    if "weight" in cases:
        frame = frame.with_columns(_weights(cases.using(frame)))
        if _weights_are_assumed(cases) and frame["weight"].drop_nulls().n_unique() > 1:
            frame = frame.with_columns(frame["weight"].alias(ASSUMED_WEIGHT))
    if cases.telltales:  # A rubric may meet the corpus long after its file was read.
        frame = frame.with_columns(pl.lit("\n".join(sorted(cases.telltales))).alias(TELLTALES))
    if author:
        named = pl.col("author") if "author" in cases else pl.lit(None, pl.String)
        frame = frame.with_columns(author=named.fill_null(author.strip()))
    return Corpus(frame.drop(ROW))


def require_work(cases: Table, rubric: "Rubric | None", scale: Scale) -> None:
    """Find what would keep a case from being shown to a judge, before any call is paid for."""
    from_chat = {"input", "output"} if "messages" in cases else set()
    named = rubric.required_columns if rubric else ()
    needed: tuple[str, ...] = ("output_a", "output_b") if scale.kind == "pairwise" else ()
    if not needed and not (rubric and rubric.is_template) and not any(name in cases for name in WORK[3:]):
        needed = ("output",)
    for name in (*needed, *named):
        if name not in cases and name not in from_chat:
            raise cases.missing(name)
    if "messages" in cases:
        whole = bool(rubric and rubric.conversation == "whole")
        _require_chats(cases, needs_reply="output" not in cases and scale.kind != "pairwise", whole=whole)
    require_no_leak(cases, rubric)


def _require_chats(cases: Table, needs_reply: bool, whole: bool) -> None:
    """A chat with no reply gets no verdict, but a file of nothing else is a mistake."""
    replies = 0
    for row, messages in cases.frame.select(ROW, "messages").drop_nulls().iter_rows():
        try:
            conversation = turns_in(messages)
            replies += needs_reply and has_reply(conversation, whole)
        except InputError as error:
            raise cases.fault(row, str(error)) from None
    if needs_reply and not replies:
        raise InputError(f"{cases.source}: no chat holds an assistant reply to judge. Name it: --map output=COLUMN")


def require_unique(table: Table, key: list[str], advice: str = "") -> None:
    # Rows whose hashes all differ are all different, and numbers are much the quicker to count.
    if table.frame.select(key).hash_rows().n_unique() == table.frame.height:
        return
    if (repeats := table.frame.filter(~pl.struct(key).is_first_distinct())).is_empty():
        return
    again = repeats.row(0, named=True)
    first = table.frame.filter(*(pl.col(name).eq_missing(again[name]) for name in key))[ROW][0]
    raise table.fault(again[ROW], f"the id {shown(again['id'])} repeats {table.row_word} {first}{advice}")


def _with_ids(table: Table, repeats_by: list[str]) -> Table:
    given = pl.col("id").str.strip_chars().replace("", None) if "id" in table else pl.lit(None, pl.String)
    frame = table.frame.with_columns(id=given)
    if not frame["id"].has_nulls():
        return table.using(frame)
    content = [name for name in SHOWN if name in table] or ["id"]
    hashes = pl.Series([digest(*cells)[:12] for cells in frame.select(content).iter_rows()])
    # Rows with the same content are still different cases: they are told apart by their turn.
    turn = pl.int_range(1, pl.len() + 1).over("#hash", *repeats_by)
    made = pl.when(turn == 1).then("#hash").otherwise(pl.format("{}-{}", "#hash", turn))
    frame = frame.with_columns(hashes.alias("#hash")).with_columns(id=pl.coalesce("id", made))
    return table.using(frame.drop("#hash"))


def _one_row_each(cases: Table) -> Table:
    if cases.frame["id"].n_unique() == cases.frame.height:
        return cases
    for name in ("label", "author", "group", "weight", "stage", *SHOWN):
        if name in cases:
            value = pl.col(name)
            if name not in SHOWN:
                value = value.str.strip_chars().str.to_lowercase().replace("", None)
            clashes = cases.frame.filter(value != value.drop_nulls().first().over("id"))
            if clashes.height:
                cause = f"the id {shown(clashes['id'][0])} repeats with another {name}"
                raise cases.fault(clashes[ROW][0], cause)
    return cases.using(cases.frame.group_by("id", maintain_order=True).agg(pl.all().drop_nulls().first()))


def _labels(cases: Table, scale: Scale) -> pl.Series:
    def label(text: str) -> str | None:
        answer = scale.read(text)
        if answer is None and folded(text) not in UNDECIDED:
            other = _OTHER_LABELS if scale.kind == "binary" else ""
            raise ValueError(f"is not {scale.describe()}. Leave it empty if undecided.{other}")
        return answer

    if scale.kind != "binary" and "label" in cases.written:
        raise InputError("--pass is for labels that are pass or fail. Give the rubric `passing` classes or `pass_at`.")
    if scale.kind == "binary":
        require_direction(cases.labels or cases, "label", LABEL)
    return cases.converted("label", label, pl.String)


def _weights_are_assumed(cases: Table) -> bool:
    """They are known to be sampling weights where `--map` names them, or trueup wrote them."""
    tables = (cases, cases.labels) if cases.labels and "weight" in cases.labels else (cases,)
    declared = "weight" in tables[-1].origins or any(name in tables[-1] for name in _MARKS_OF_OUR_WEIGHTS)
    return bool(cases.header) and not declared


def _weights(cases: Table) -> pl.Series:
    def weight(text: str) -> str | None:
        value = large_number(text)
        if folded(text) not in UNDECIDED and not (value is not None and 1e-12 <= value <= 1e12):
            raise ValueError("is not a number above 0, such as 0.5 or 1200")
        return None if value is None else number_text(value)

    weights = cases.converted("weight", weight, pl.String)
    lacking = cases.frame[ROW].filter(weights.is_null() & cases.frame["label"].is_not_null())
    if len(lacking) and weights.null_count() < len(weights):
        raise cases.fault(lacking[0], "this labelled case has no weight, while others have one")
    return weights
