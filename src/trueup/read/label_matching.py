"""Which case a label is about. A label on the wrong work is worse than none, so doubt is an error."""

import polars as pl

from trueup.domain.case import WORK
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.scale import folded
from trueup.read.cells import ROW
from trueup.read.table import Table
from trueup.read.tools import VERSIONS

CASE, LABEL_ROW = "#case", "#label"
_KEY = "#key"


def case_keys(cases: Table) -> pl.Series:
    """What the rows of one case share."""
    row = pl.format("#{}", ROW)
    own = pl.col("id").str.strip_chars().replace("", None).fill_null(row) if "id" in cases else row
    return cases.frame.select(own.alias(CASE)).to_series()


def matched(cases: Table, labels: Table) -> pl.DataFrame:
    """Pairs of a case's key and a place in the labels: by id where both files have the user's ids, else by work."""
    work = [name for name in WORK if name in cases and name in labels]
    work = ["output"] if "output" in work else work
    has_ids = "id" in cases and "id" in labels and not labels.numbered
    ours = _plain(cases).with_columns(case_keys(cases))
    theirs = _plain(labels).with_row_index(LABEL_ROW)
    by_id = _by_id(ours, theirs) if has_ids and not (cases.numbered and work) else None
    if by_id is not None and by_id.height:
        if cases.numbered:
            _require_same_count(cases, labels)
        _require_one_voice(labels, theirs, [name for name in (*VERSIONS, "author", *work) if name in cases])
        pairs = _on_the_same_work(by_id, labels, work, cases.source)
    elif work:
        # The input tells short answers apart, but a tool may have wrapped it in a prompt.
        on_input = "input" in cases and "input" in labels and theirs["input"].is_in(ours["input"].implode()).any()
        pairs = _joined(*(f.with_columns(_text_key(work + ["input"] * on_input)) for f in (ours, theirs)))
    elif has_ids:
        raise InputError(
            f"{labels.source}: no id matches a case. Its ids look like {shown(labels.frame['id'][0])}, "
            f"and those of {cases.source} like {shown(cases.frame['id'][0])}."
        )
    else:
        ids = "its ids are only the numbers of its tasks" if labels.numbered else "the two do not both have an id"
        raise InputError(
            f"{labels.source}: cannot be joined to {cases.source}: {ids}, and they share no output. "
            f"Name either with --map id=COLUMN or --map output=COLUMN. It has: {listed(labels.columns)}"
        )
    for name in (*VERSIONS, "author"):
        if name in cases and name in labels and (cases.tool or name == "author"):
            same = (pl.col(name).str.to_lowercase() == pl.col(f"their {name}").str.to_lowercase()).fill_null(True)
            # Two files may spell an author differently, which matters only where the author has to choose.
            pairs = pairs.filter(same | ~same.any().over(LABEL_ROW) if name == "author" else same)
    if pairs.is_empty():
        raise InputError(f"{labels.source}: no label is about a case of {cases.source}")
    _require_one_work(pairs, cases, labels)
    return pairs.select(CASE, LABEL_ROW).unique(maintain_order=True)


def require_same_work(cases: Table, verdicts: Table) -> None:
    """Every run of an eval uses the same ids again, so an export's verdict may be about other work than the case's."""
    if not (verdicts.tool and "id" in verdicts):
        return
    if "output" in cases and "output" in verdicts:
        ours, theirs = (_plain(table).select("id", "output") for table in (cases, verdicts))
        pairs = theirs.with_columns(verdicts.frame[ROW]).join(ours, on="id", maintain_order="left")
        for name, row in pairs.filter(pl.col("output") != pl.col("output_right")).select("id", ROW).iter_rows():
            raise verdicts.fault(
                row,
                f"{shown(name)} has another output in {cases.source}, so this verdict may be about other work. "
                f"To join by id alone, remove the output column from {cases.source}.",
            )
    elif verdicts.numbered:
        _require_same_count(verdicts, cases)


def _require_same_count(export: Table, other: Table) -> None:
    """promptfoo counts its tests from 0, and people from 1."""
    numbers, ids = {*export.spellings("sample")}, {*map(str.strip, other.spellings("id"))}
    if "0" in numbers - ids and (beyond := str(max(int(its) for its in numbers if its.isdecimal()) + 1)) in ids:
        raise InputError(
            f"{other.source}: its ids run to {beyond}, but {export.source} counts its tests from 0. "
            "Give it the tool's numbers, or an output column."
        )


def _plain(table: Table) -> pl.DataFrame:
    """The columns that matching uses, without the spacing that spreadsheets and editors change."""
    texts = [name for name in ("input", *WORK) if name in table]
    names = [name for name in ("id", "sample", "annotator", "label", "author", *VERSIONS) if name in table]
    return table.frame.select(
        *(pl.col(name).str.replace_all(r"\s+", " ").str.strip_chars() for name in texts),
        *(pl.col(name).str.strip_chars() for name in names if name != "sample" or table.tool),
    )


def _text_key(names: list[str]) -> pl.Expr:
    return pl.concat_str((pl.col(name).fill_null("") for name in names), separator="\n").alias(_KEY)


def _joined(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    renamed = theirs.rename(lambda name: name if name in (_KEY, LABEL_ROW) else f"their {name}")
    return renamed.join(ours.unique(maintain_order=True), on=_KEY, maintain_order="left_right")


def _by_id(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """A label may name a case, or the sample that it is one output of. Letter case counts only where it must."""
    keyed = pl.concat(ours.with_columns(pl.col(name).alias(_KEY)) for name in ("id", "sample") if name in ours.columns)
    theirs = theirs.with_columns(pl.col("id").alias(_KEY))
    if keyed[_KEY].str.to_lowercase().n_unique() == keyed[_KEY].n_unique():
        keyed, theirs = (frame.with_columns(pl.col(_KEY).str.to_lowercase()) for frame in (keyed, theirs))
    return _joined(keyed, theirs)


def _on_the_same_work(pairs: pl.DataFrame, labels: Table, work: list[str], source: str) -> pl.DataFrame:
    for name in work:
        kept = pairs.filter((pl.col(name) == pl.col(f"their {name}")).fill_null(True))
        if (lost := pairs.join(kept, on=_KEY, how="anti", maintain_order="left")).height:
            raise labels.fault(
                labels.frame[ROW][lost[LABEL_ROW][0]],
                f"{shown(lost['their id'][0])} has another {name} in {source}, so this label may be about other work. "
                f"To join by id alone, remove the {name} column.",
            )
        pairs = kept
    return pairs


def _require_one_voice(labels: Table, theirs: pl.DataFrame, apart: list[str]) -> None:
    key = [name for name in ("id", "annotator", *apart) if name in theirs.columns]
    if theirs.select(key).n_unique() == theirs.height:
        return
    said = theirs.with_columns(labels.converted("label", lambda text: folded(text) or None, pl.String))
    clashes = said.filter(pl.col("label") != pl.col("label").drop_nulls().first().over(key))
    if clashes.height:
        advice = "" if "annotator" in labels else ". If several people labelled it, name them: --map annotator=COLUMN."
        row = labels.frame[ROW][clashes[LABEL_ROW][0]]
        raise labels.fault(row, f"the id {shown(clashes['id'][0])} repeats with another label{advice}")


def _require_one_work(pairs: pl.DataFrame, cases: Table, labels: Table) -> None:
    """One label may serve several cases only if they hold the same work."""
    texts = [name for name in ("input", *WORK) if name in cases]
    if not texts or pairs[LABEL_ROW].n_unique() == pairs.height:
        return
    doubtful = pairs.filter(
        pl.struct(texts).n_unique().over(LABEL_ROW) > 1, pl.col(CASE).n_unique().over(LABEL_ROW) > 1
    )
    if doubtful.height:
        first = doubtful.filter(pl.col(LABEL_ROW) == doubtful[LABEL_ROW][0])
        ways = [name for name in (*VERSIONS, "output", "input") if name in cases and first[name].n_unique() > 1]
        rivals = listed(map(shown, first[CASE].unique(maintain_order=True)), 3)
        choose = f", or keep one with --where {ways[0]}={first[ways[0]][0]}" if ways and ways[0] in VERSIONS else ""
        raise labels.fault(
            labels.frame[ROW][first[LABEL_ROW][0]],
            f"this label could be about several pieces of work: {rivals}. "
            f"Give the labels {f'the column {ways[0]!r}' if ways else 'these ids'}{choose}.",
        )
