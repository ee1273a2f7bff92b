"""Says how a command read its tables and rubrics, so that nothing is ignored in silence."""

import polars as pl

from trueup.domain import transcript
from trueup.domain.case import PICTURES, SHOWN
from trueup.domain.hiding import turns_in
from trueup.domain.paths import split_path
from trueup.domain.report import FilesRead, RubricRead, TableRead, Weights
from trueup.domain.rubric import Rubric
from trueup.domain.scale import UNDECIDED, folded
from trueup.read.column_names import HOLDS_WORK, OF_A_CASE, OF_A_VERDICT
from trueup.read.leaks import keys_taken_out
from trueup.read.numbers import large_number
from trueup.read.options import TableOptions
from trueup.read.table import Table

_MOST_LABELS = 12
_LONGEST_LABEL = 40
_OF_A_FIXTURE = ("expected", "intent", "persona", "metric")
_READ_FROM = {
    "cases": (*OF_A_CASE, *_OF_A_FIXTURE, *PICTURES),
    "attempts": (*OF_A_CASE, "text", "time", "task", "rubric"),
    "labels": (*OF_A_CASE, "annotator", "time"),
    "verdicts": (*OF_A_VERDICT, "finish_reason"),
}


def account_of(options: TableOptions) -> FilesRead:
    tables = [(noun, table) for (noun, _), table in options.found.tables.items() if noun in _READ_FROM]
    cases = [table for noun, table in tables if noun in HOLDS_WORK]
    return FilesRead(
        tables=[_table(table, noun, options) for noun, table in tables],
        rubrics=[
            read
            for rubric in options.found.rubrics.values()
            if (read := _rubric(rubric, cases)).slots or read.unused_settings or read.quoted_cases
        ],
    )


def _table(table: Table, noun: str, options: TableOptions) -> TableRead:
    rubrics = options.found.rubrics.values()
    read = {*_READ_FROM[noun], *(name for rubric in rubrics for name in rubric.named_columns)}
    if noun == "cases" and not options.found.asks_a_judge and not any(n == "verdicts" for n, _ in options.found.tables):
        read |= {*OF_A_VERDICT} if {"verdict", "score", "reply"} & {*table.header, *table.origins} else set()
    if noun == "verdicts" or "verdict" in read:
        read |= {name for name in table.header if name[:1] == "p" and name[1:].isdecimal()}
    given = {name: name for name in table.header if name not in table.origins.values()} | table.origins
    dropped = {*table.hidden, *(ours for ours, theirs in options.columns.items() if not theirs)}
    columns = {ours: theirs for ours, theirs in given.items() if ours in read and not {ours, theirs} & dropped}
    sources = [part for theirs in columns.values() for part in theirs.split(" + ")]
    used = {place[0] for path in (*sources, *options.where) if (place := split_path(path, table.header))}
    account = TableRead(
        source=table.source,
        holds=noun,
        rows=table.frame.height,
        columns=columns,
        unused=[name for name in table.header if name not in used and name not in table.hidden],
        left_out=list(table.skipped),
        hidden=list(table.hidden),
        words={column: {meaning: list(own) for meaning, own in its.items()} for column, its in table.written.items()},
    )
    if noun in HOLDS_WORK:
        if options.found.asks_a_judge:
            account.hidden += keys_taken_out(table, any(rubric.by_entry for rubric in rubrics))
        if options.found.asks_a_judge and not any(map(_shows_whole_chats, rubrics)):
            account.left_out += _turns_after_replies(table)
        _describe_labels(account, table)
    return account


def _shows_whole_chats(rubric: Rubric) -> bool:
    return rubric.conversation == "whole" or "messages" in rubric.named_columns


def _turns_after_replies(table: Table) -> list[str]:
    if "messages" not in table or "output" in table:
        return []
    count = sum(bool(transcript.after_reply(turns_in(text))) for text in table.frame["messages"])
    return [f"the turns after the last reply, in {count:,} of the chats"] if count else []


def _describe_labels(account: TableRead, table: Table) -> None:
    labels = table.names("outcome" if account.holds == "attempts" and "outcome" in table else "label").alias("label")
    counts = [(text, n) for text, n in labels.drop_nulls().value_counts().iter_rows() if folded(text) not in UNDECIDED]
    counts.sort(key=lambda item: (-item[1], item[0]))
    # Anything longer is no label but text, which a build's report must not hold.
    account.labels = {text: count for text, count in counts[:_MOST_LABELS] if len(text) <= _LONGEST_LABEL}
    account.unlabelled = account.rows - sum(count for _, count in counts)
    if "group" in table:
        account.groups = table.names("group").drop_nulls().n_unique()
    weights = table.converted("weight", large_number, pl.Float64)
    if weights.count():
        low, high, total, squares = pl.select(
            low=pl.lit(weights).min(), high=pl.lit(weights).max(), total=weights.sum(), squares=(weights**2).sum()
        ).row(0)
        by_label = {text: float(weights.filter(labels == text).sum()) for text in account.labels}
        shares = {text: weight / (sum(by_label.values()) or 1) for text, weight in by_label.items()}
        account.weights = Weights(low=low, high=high, effective_cases=total**2 / (squares or 1), label_shares=shares)


def _rubric(rubric: Rubric, tables: list[Table]) -> RubricRead:
    origins = {ours: theirs for table in tables for ours, theirs in table.origins.items()}
    slots = {}
    in_prompt = [slot for template in rubric.prompt for slot in template.slots]
    for slot in (*in_prompt, *(slot for slot in rubric.slots if slot.name in rubric.constants)):
        column, *steps = ("a constant",) if slot.name in rubric.constants else rubric.places[slot.name]
        slots[slot.written] = ".".join((origins.get(column, column), *steps))
    placed = {rubric.places[slot.name][0] for slot in rubric.slots if slot.name in rubric.places}
    if placed & {"input", "output"} == {"input", "output"}:
        placed.add("messages")
    unplaced = [
        name
        for name in dict.fromkeys((*SHOWN, *rubric.named_columns))
        if name not in placed and any(name in table for table in tables)
    ]
    return RubricRead(
        name=rubric.name,
        template=rubric.is_template,
        slots=slots,
        not_shown=[origins.get(name, name) for name in unplaced] if rubric.is_template else [],
        left_as_written=rubric.left_as_written if rubric.is_template else [],
        quoted_cases=sum(
            rubric.quotes(output)
            for table in tables
            if "label" in table and "output" in table
            for output in table.frame["output"].filter(table.frame["label"].is_not_null()).drop_nulls()
        ),
        unused_settings=list(rubric.origin.unused),
    )
