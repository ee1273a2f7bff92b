"""The same records give the same cases from every format, or a refusal that names the cause."""

import csv
import gzip
import json
import math
import re
from pathlib import Path

import pandas as pd
import polars as pl
import xlsxwriter
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from trueup.domain.errors import InputError
from trueup.read.cases import read_cases
from trueup.read.options import TableOptions

AWKWARD = [
    *("\r", "\r\n", "\n", "\t", " ", "\0", "\f", "\x85", "\u2028", "\ufeff", "😀", "\\", r"\frac{a}{b}", r"\d+"),
    *('"', '""', ', "', "'", "'=1", "'-", "=", "@", ",", ";", "|", ": ", "#", "```", "_x000D_", "[", "{", "<r>"),
    *("id", "output", "label", "score", "Total", "mean", "NaN", "null", "~", "no", "true", "007", "1.10", "1e-07"),
]
PIECES = st.sampled_from(AWKWARD)
TEXT = PIECES | st.lists(PIECES | st.characters(codec="utf-8"), max_size=4).map("".join)
SCALARS = [TEXT, st.booleans(), st.integers(-(2**70), 2**70), st.floats()]
NESTED = st.recursive(
    st.one_of(st.none(), *SCALARS),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(TEXT, parts, max_size=3),
    max_leaves=5,
)
TURNS = st.lists(st.fixed_dictionaries({"role": TEXT}, optional={"content": TEXT, "turn": st.integers(0, 9)}))
COLUMNS = st.sampled_from([TEXT, TEXT, TEXT, *SCALARS, st.lists(TEXT, max_size=3), TURNS, NESTED])


@st.composite
def tables(draw):
    name = st.sampled_from(["id", "input", "output", "context", "topic", "größe"])
    names = draw(st.lists(name, min_size=1, max_size=4, unique=True).filter(lambda names: {"id", "output"} & {*names}))
    record = st.fixed_dictionaries({name: st.none() | draw(COLUMNS) for name in names})
    return draw(st.lists(record, min_size=1, max_size=4))


def saved(name, text):
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return name


def read(source):
    """Give the cases and what was skipped, or the cause of the refusal."""
    try:
        cases = read_cases(source, TableOptions()).cases
    except InputError as error:
        return str(error), ()
    return cases.frame.select(cases.columns).to_dicts(), cases.skipped


def as_text(value):
    """Spell a value for a format that has only text: as JSON, with NaN for missing, and 1.0 as 1."""
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return None if math.isnan(value) else str(int(value))
    if isinstance(value, float):
        return str(value)
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def changed(records, change):
    return [{name: change(value) for name, value in record.items()} for record in records]


def in_a_grid(value):
    """A grid cannot tell empty text from none."""
    return as_text(value) or None


def with_plain_line_ends(value):
    return value and value.replace("\r\n", "\n")


def as_yaml_spells(value):
    """A cell of YAML is read as it is spelled, as in CSV, so a fraction is `1.0` where JSON's is `1`."""
    return yaml.safe_dump(value).split()[0] if isinstance(value, float) and not math.isnan(value) else value


def savings(records):
    """Yield each way to give the records, with the records that it can be expected to hold."""
    lines = "".join(json.dumps(record) + "\n" for record in records)
    yield saved("a.json", json.dumps(records)), records
    yield saved("a.json", json.dumps({"cases": records}, indent=1, ensure_ascii=False)), records
    yield saved("a.jsonl", lines), records
    yield saved("a.jsonl.gz", "\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)), records
    yield saved("a.yaml", yaml.safe_dump(records, sort_keys=False)), changed(records, as_yaml_spells)
    yield pd.DataFrame(records, dtype=object), records

    texts = pl.DataFrame(changed(records, as_text), dict.fromkeys(records[0], pl.String))
    yield texts, records
    yield pd.DataFrame(texts.to_dicts()), records
    try:
        typed = pl.DataFrame(records)
        typed.write_parquet("a.parquet")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, TypeError, OverflowError):
        pass  # A column has one type there, so not all records can be written.
    else:
        # All objects of a column have the same keys there. A key that was absent cannot be told from a null one.
        yield "a.parquet", typed.to_dicts()

    grid = changed(records, in_a_grid)
    rows = [list(grid[0]), *([record[name] for name in grid[0]] for record in grid)]
    yield saved("a.csv.gz", texts.write_csv()), grid
    for name, dialect in (("a.csv", "excel"), ("a.tsv", "excel-tab")):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect).writerows(rows)
        # Where every line of a file ends in CRLF, a cell's own CRLF cannot be told from one that git or Windows made.
        converted = not re.search(rb"[\r\n]", Path(name).read_bytes().replace(b"\r\n", b""))
        yield name, changed(grid, with_plain_line_ends) if converted else grid
    with xlsxwriter.Workbook("a.xlsx", {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                if text:
                    sheet.write_string(row, column, text)
    yield "a.xlsx", grid


@settings(max_examples=120, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(tables())
@example([{"id": f"c{place}", "output": text} for place, text in enumerate(AWKWARD)])
@example([{"output": text} for text in AWKWARD])
@example([{"output": [text, {text: text}]} for text in AWKWARD])
@example([{"output": {"n": [1, 1.0, -0.0, 1e-7, 1e22, 2**64, math.nan, True, None]}}, {"output": math.nan}])
@example([{"output": "a, b"}, {"output": "id;label"}, {"output": "```"}])
@example([{"input": "Mean", "output": 7}, {"input": "Total", "output": 7}])
@example([{"id": "a", "output": "x"}, {"id": "id", "output": "output"}])
@example([{"output": "x", "topic": "y"}, {"output": "label", "topic": "score"}])
def test_every_format_gives_the_same_cases(records):
    reference, _ = read(records)
    for source, held in savings(records):
        cases, skipped = read(source)
        expected = reference if held is records else read(held)[0]
        is_grid = isinstance(source, str) and source.startswith(("a.csv", "a.tsv", "a.xlsx"))
        if is_grid and isinstance(cases, str) and re.search("could both be the header|could be a case, or sum", cases):
            continue
        if is_grid and skipped:
            # A grid cannot tell these from a header that is repeated, or from a footer. It says which it left out.
            left_out = {int(row) for phrase in skipped for row in re.findall(r"\d+", phrase.partition("(")[2])}
            assert all(is_no_case(held[row - 2]) for row in left_out), skipped
            expected, _ = read([record for row, record in enumerate(held, 2) if row not in left_out])
        if isinstance(expected, str):
            assert re.search("holds no cases|the id .* repeats", expected)
            assert isinstance(cases, str), source
        else:
            assert cases == expected, source


def is_no_case(record):
    is_header = all(name == value for name, value in record.items())
    return is_header or not any((record.get(name) or "").strip() for name in ("input", "output", "context"))


@settings(max_examples=30, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(NESTED.filter(lambda value: isinstance(value, list | dict)) | TEXT)
def test_the_records_that_the_formats_are_held_to_keep_their_text(value):
    assert read([{"id": "a", "output": value}]) == ([{"id": "a", "output": as_text(value)}], ())
