"""`--labels`: people's labels, joined to the cases from a file of their own."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high, median_low

import polars as pl

from trueup.domain.case import SHOWN, structured
from trueup.domain.errors import listed, shown
from trueup.domain.scale import FAIL, PASS, PASS_FAIL_WORDS, UNDECIDED, folded, number, number_text
from trueup.read.cases import CaseFile
from trueup.read.cells import ROW, cell, text_series
from trueup.read.label_matching import CASE, LABEL_ROW, case_keys, matched
from trueup.read.options import TableOptions
from trueup.read.table import Table, read_table

_LABEL_NAMES = ("label", "outcome", "human_labels")
# How a sample was drawn is known to the labels file, and what was judged to the cases.
_THEIRS_FIRST = ("group", "weight", "stage", "role", "known_issues", "time")
_OURS_FIRST = (*(name for name in SHOWN if name != "files"), "author")
_GRADES = {"c": PASS, "i": FAIL}


def labelled(read: CaseFile, options: TableOptions) -> CaseFile:
    """With the labels file joined, if there is one, and with notes on whatever was left out."""
    said = read.verdicts.spellings("verdict") if read.verdicts and read.verdicts.tool else ()
    cases = with_labels(read.cases, options, pass_fail=PASS in said or FAIL in said)
    return CaseFile(cases, read.verdicts, [*read.notes, *cases.notes])


def with_labels(cases: Table, options: TableOptions, pass_fail: bool = True) -> Table:
    """The labels file takes the place of any labels that the cases hold, so that two sources are never mixed."""
    if options.labels is None:
        return cases
    options.note("--labels", "")
    labels = _read(options)
    if pass_fail:
        labels = labels.using(labels.frame.with_columns(_as_pass_or_fail(labels.frame["label"])))
    pairs = matched(cases, labels).join(labels.frame.with_row_index(LABEL_ROW), on=LABEL_ROW, maintain_order="left")
    theirs = [name for name in (*_THEIRS_FIRST, *_OURS_FIRST) if name in labels]
    found = pairs.group_by(CASE).agg(
        pl.col("label", "human_labels"), *(pl.col(name).drop_nulls().first() for name in theirs)
    )
    found = _decided(found, labels.tool is not None or "annotator" in labels)
    unmatched = labels.frame.with_row_index(LABEL_ROW).join(pairs, on=LABEL_ROW, how="anti")
    notes = [*labels.notes, *contested_notes(int(found["#split"].sum())), *_unmatched_notes(labels, unmatched)]
    if any(cases.spellings(name) for name in _LABEL_NAMES):
        notes.append(f"The labels are those of {labels.source}. Those in {cases.source} were not used.")
    found = case_keys(cases).to_frame().join(found, on=CASE, how="left", maintain_order="left")
    frame = cases.frame.drop(_LABEL_NAMES, strict=False).with_columns(found["label"])
    if found["human_labels"].null_count() < found.height:
        frame = frame.with_columns(found["human_labels"])
    for name in theirs:
        own = frame[name] if name in cases else found[name]
        first, second = (found[name], own) if name in _THEIRS_FIRST else (own, found[name])
        frame = frame.with_columns(first.fill_null(second))
    # A label with a score for each criterion is no answer until one criterion is chosen.
    plain = labels.using(labels.frame.filter(~pl.col("label").str.starts_with("{")))
    joined = replace(
        cases,
        frame=frame,
        notes=(*cases.notes, *notes),
        labels=plain,
        header=tuple(name for name in cases.header if name not in _LABEL_NAMES),
        origins={ours: theirs for ours, theirs in cases.origins.items() if ours not in _LABEL_NAMES},
        written=labels.written,
    )
    options.found.update(joined)
    return joined


def _read(options: TableOptions) -> Table:
    """The table, with a `label` and a `human_labels` column."""
    labels = read_table(options.labels, options, "labels")
    if not (column := next((name for name in _LABEL_NAMES if name in labels), None)):
        raise labels.missing("label")
    votes = labels.frame["human_labels"] if "human_labels" in labels else pl.lit(None, pl.String)
    given = labels.frame[column]
    if column == "human_labels":
        given = labels.converted(column, lambda text: consensus(_votes(text)), pl.String)
    return labels.using(labels.frame.with_columns(label=given, human_labels=votes))


def _votes(text: str | None) -> list[str]:
    held = structured(text)
    votes = held if isinstance(held, list) else list(held.values()) if isinstance(held, dict) else [held]
    return [vote for vote in map(cell, votes) if vote is not None and folded(vote) not in UNDECIDED]


def _decided(found: pl.DataFrame, by_annotators: bool) -> pl.DataFrame:
    """From the rows that fell to each case to its one label. Each different set of rows is decided once."""
    rows = pl.struct("label", "human_labels")
    kinds = found.select("label", "human_labels").unique()
    labels, voted, split = [], [], []
    for given, held in kinds.iter_rows():
        votes = [vote for label, own in zip(given, held, strict=True) for vote in _votes(own or json.dumps([label]))]
        several = len(set(given)) > 1
        labels.append(consensus(votes) if several else given[0])
        voted.append(votes if votes and (by_annotators or len(given) > 1 or held[0]) else None)
        split.append(several and bool(votes) and labels[-1] is None)
    decided = kinds.select(rows.alias("#rows")).with_columns(
        text_series("label", labels), text_series("human_labels", voted), pl.Series("#split", split)
    )
    return found.with_columns(rows.alias("#rows")).drop("label", "human_labels").join(decided, on="#rows").drop("#rows")


def _as_pass_or_fail(labels: pl.Series) -> pl.Series:
    """Where work can only pass or fail, the grades `C` and `I` can only mean correct and incorrect."""
    grades = {text: _GRADES.get(folded(text)) for text in labels.drop_nulls().unique() if folded(text) not in UNDECIDED}
    return labels.replace(grades) if grades and all(grades.values()) else labels


def _unmatched_notes(labels: Table, unmatched: pl.DataFrame) -> list[str]:
    if unmatched.is_empty():
        return []
    by_id = "id" in labels and not labels.numbered
    examples = map(shown, unmatched["id"].unique(maintain_order=True).head(3)) if by_id else ()
    where = listed(examples) if by_id else f"{labels.row_word} {unmatched[ROW][0]}"
    return [f"Left out {unmatched.height:,} of the labels in {labels.source}, which match no case, such as {where}."]


def consensus(votes: Sequence[str]) -> str | None:
    """What more than half of them said or, of scores, the middle one. None if they are split."""
    words = {vote: folded(vote) for vote in votes if folded(vote) not in UNDECIDED}
    votes = [vote for vote in votes if vote in words]
    if not votes:
        return None
    scores = [score for vote in votes if (score := number(vote)) is not None]
    if len(scores) == len(votes):
        return number_text(median_low(scores)) if median_low(scores) == median_high(scores) else None
    meanings = [PASS_FAIL_WORDS.get(words[vote], words[vote]) for vote in votes]
    [(commonest, count)] = Counter(meanings).most_common(1)
    return votes[meanings.index(commonest)] if 2 * count > len(votes) else None


def contested_notes(count: int) -> list[str]:
    return [f"The annotators were split on {count:,} of the cases, which stay unlabelled."] if count else []
