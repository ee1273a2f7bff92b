import gzip
import json
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import trueup
from trueup.domain import limits
from trueup.read.options import TableOptions
from trueup.read.table import read_table


def read(name):
    return read_table(name, TableOptions(), "cases")


def nested(depth):
    return "[" * depth + '"hello"' + "]" * depth


def workbook(fill):
    with xlsxwriter.Workbook("cases.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["output", "Hello."])
        fill(book, sheet)
    return "cases.xlsx"


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)


def test_a_file_over_the_limit_is_refused_unread():
    with Path("cases.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(trueup.InputError, match=r"cases\.csv: holds more than 2 GB"):
        read("cases.csv")


def test_gzip_is_measured_over_all_its_parts(small_limit):
    part = gzip.compress(b"output\n" * 10_000)
    Path("cases.csv.gz").write_bytes(part)
    assert read("cases.csv.gz").frame.height == 9999
    Path("cases.csv.gz").write_bytes(part * 2)
    with pytest.raises(trueup.InputError, match="unpacks to more than"):
        read("cases.csv.gz")


@pytest.mark.parametrize("name", ["cases.xlsx", "cases.ods", "log.eval"])
def test_an_archive_that_unpacks_beyond_the_limit(small_limit, name):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 100_001)
    with pytest.raises(trueup.InputError, match=f"{name}: unpacks to more than"):
        read(name)


def test_a_stray_value_in_the_far_corner_of_a_sheet():
    with pytest.raises(trueup.InputError, match="1,048,576 rows by 16,384 columns"):
        read(workbook(lambda _, sheet: sheet.write("XFD1048576", "x")))


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    name = workbook(lambda book, sheet: sheet.write_blank("XFD1048576", None, book.add_format({"bold": True})))
    assert read(name).frame["output"].to_list() == ["Hello."]


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.json", "cases.parquet"])
def test_too_many_cells(monkeypatch, name):
    monkeypatch.setattr(limits, "MOST_CELLS", 99)
    frame = pl.DataFrame([{f"key {n}": "x"} for n in range(10)])
    {".jsonl": frame.write_ndjson, ".json": frame.write_json, ".parquet": frame.write_parquet}[Path(name).suffix](name)
    with pytest.raises(trueup.InputError, match=f"{name}: 10 rows by 10 columns"):
        read(name)


@pytest.mark.parametrize("depth", [99, 600, 5000])
@pytest.mark.parametrize("name", ["cases.jsonl", "cases.json", "cases.yaml", "cases.csv"])
def test_messages_nested_too_deeply(name, depth):
    messages = f'[{{"role": "assistant", "content": {nested(depth)}}}]'
    if name.endswith(".csv"):
        pl.DataFrame({"messages": [messages]}).write_csv(name)
    else:
        Path(name).write_text(f'{{"messages": {messages}}}')
    with pytest.raises(trueup.InputError, match=f"{name}, .*(nested more than 100 levels deep|maximum nesting depth)"):
        trueup.judge(name, judge=lambda case: "pass")


def test_nesting_up_to_the_limit_is_read():
    messages = f'[{{"role": "assistant", "content": {nested(98)}}}]'
    wide = json.dumps([{"role": role, "content": ["hello"]} for role in ("user", "assistant")] * 100)
    cases = [{"messages": messages}, {"messages": wide}]
    assert trueup.judge(cases, judge=lambda case: case["output"] == "hello").counts == {"pass": 2}


def test_settings_nested_too_deeply():
    Path("trueup.toml").write_text(f"judge = {nested(5000)}")
    with pytest.raises(trueup.InputError, match=r"trueup\.toml: nested more than"):
        trueup.status()
