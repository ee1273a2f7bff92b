"""A table of cases, checked and frozen as a corpus."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from trueup.domain import transcript
from trueup.domain.case import SHOWN, WORK, structured
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.domain.judgment_table import KEY
from trueup.domain.scale import UNDECIDED, Scale, folded, number_text
from trueup.domain.table_options import TableOptions
from trueup.read.cells import ROW
from trueup.read.numbers import large_number
from trueup.read.table import Table, TableSource, read_table

if TYPE_CHECKING:
    from trueup.domain.rubric import Rubric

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
        require_unique(cases, ["id"])
    return CaseFile(cases, table if answered else None, notes)


def freeze(cases: Table, scale: Scale, author: str | None = None) -> Corpus:
    """`author` stands for every case that names none."""
    columns = [_labels(cases, scale), *(cases.names(n) for n in ("author", "group", "stage") if n in cases)]
    frame = cases.frame.with_columns(columns)
    if "weight" in cases:
        frame = frame.with_columns(_weights(cases.using(frame)))
    if author:
        named = pl.col("author") if "author" in cases else pl.lit(None, pl.String)
        frame = frame.with_columns(author=named.fill_null(author.strip()))
    return Corpus(frame.drop(ROW))


def require_work(cases: Table, rubric: "Rubric | None", scale: Scale) -> None:
    """Find what would keep a case from being shown to a judge, before any call is paid for."""
    from_chat = {"input", "output"} if "messages" in cases else set()
    named = rubric.required_columns if rubric else ()
    needed: tuple[str, ...] = ("output_a", "output_b") if scale.kind == "pairwise" else ()
    if not needed and not (rubric and rubric.raw) and not any(name in cases for name in WORK[3:]):
        needed = ("output",)
    for name in (*needed, *named):
        if name not in cases and name not in from_chat:
            raise cases.missing(name)
    for name in cases.telltales.intersection(rubric.named_columns if rubric else ()):
        raise InputError(
            f"{cases.source}: a judge may not see the column {name!r}, since --map takes the answer from it. "
            f"Name the part that it needs, as in --map context={name}.FIELD."
        )
    if "messages" in cases:
        outputs = cases.frame["output"] if "output" in cases else [None] * cases.frame.height
        for row, messages, output in zip(cases.frame[ROW], cases.frame["messages"], outputs, strict=True):
            try:
                conversation = transcript.turns(structured(messages)) if messages else None
                if conversation and output is None and scale.kind != "pairwise":
                    transcript.last_reply(conversation)
            except InputError as error:
                raise cases.fault(row, str(error)) from None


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
            other = " For other labels, give the rubric `classes` or a `scale`." if scale.kind == "binary" else ""
            raise ValueError(f"is not {scale.describe()}. Leave it empty if undecided.{other}")
        return answer

    return cases.converted("label", label, pl.String)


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
