"""Only what cannot be a case is left out, and the table says what that was."""

import json
from pathlib import Path

import pytest
import xlsxwriter

from trueup.domain.errors import InputError
from trueup.read.options import TableOptions
from trueup.read.table import read_table


def read(name, content, **columns):
    Path(name).write_bytes(content.encode())
    return read_table(name, TableOptions.of(columns), "cases")


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("input,output,label,verdict\nMean,7,1,1\nMedian,6,0,0\nTotal,42,1,0\n", 3),
        ("id,output,label\na,x,1\nb,y,0\nTotal,z,1\n", 3),
        ("label,score\ngood,5\naverage,3\npoor,1\naverage,3\n", 4),
        ("id,label\nadd,pass\nmean,fail\n", 2),
        ("id,score\nadd,1\nmax,2\n", 2),
        ("output\nSubtotal\nTotal\n", 2),
        ("output\nx\n```\n", 2),
        ("text,topic\nx,grammar\ny,context\nz,style\n", 3),
    ],
)
def test_cases_that_look_like_a_footer_or_a_header_are_kept(content, rows):
    table = read("a.csv", content)
    assert (table.frame.height, table.skipped) == (rows, ())


@pytest.mark.parametrize(
    "content",
    [
        "id,label\nadd,1\nmax,0\nmean,0\n",
        "id,label\na,pass\nb,fail\nAverage,50%\n",
        "id;score\na;1\nb;2\nAverage score;1,5\nMedian;1,5\n",
        "id,score\na,1\nb,2\nTotal,3\n\nExported in May\n",
        "input,output,score\na,x,1\nb,y,2\nTotal,,3\n",
        "id,output,label\nadd,x,1\nmax,y,1\nsum,,0\n",
    ],
)
def test_a_row_that_could_be_a_case_or_a_sum_is_refused(content):
    with pytest.raises(InputError, match=r"a\.csv, row 4: '.*' could be a case, or sum up the rows above"):
        read("a.csv", content)


def test_titles_repeated_headers_and_footers_are_counted():
    text = "Review\nMay\n\nid,text,label\na,x,1\nid,text,label\nb,y,0\nTotal,,1\n\nExported in May\n"
    table = read("a.csv", text, output="text")
    assert table.frame["id"].to_list() == ["a", "b"]
    assert table.skipped == ("2 title rows (rows 1, 2)", "1 repeated header (row 6)", "2 footer rows (rows 8, 10)")


def test_other_sheets_are_named_unless_they_are_empty():
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        book.add_worksheet("Empty")
        book.add_worksheet("Cases").write_column("A1", ["Review", "output", "x"])
    assert read_table("a.xlsx", TableOptions(), "cases").skipped == ("1 title row (row 1)", "1 other sheet ('Notes')")


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_null_records_and_other_keys_are_named(name):
    table = read(name, '{"judge": "m", "cases": [null, {"output": "x"}]}')
    assert table.skipped == ("1 null record (record 1)", "1 other top-level key ('judge')")


def test_half_a_character_is_reported():
    table = read("a.jsonl", '{"output": "x"}\nnull\n{"output": ["cut \\ud83d"], "\\ud83d": 1}\n')
    assert table.frame["output"].to_list() == ["x", '["cut ?"]']
    assert table.skipped == ("1 null record (line 2)", "half a character, read as ?, in 1 record (line 3)")


@pytest.mark.parametrize(
    "record",
    [
        {"id": "a", "conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]},
        {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}, {"role": "model", "parts": [{"text": "Hello"}]}]},
        {"Messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]},
        {"question": "Why?", "response": "Because.", "passages": [{"id": 1}, {"id": 2}]},
    ],
)
def test_one_record_that_holds_a_list_is_one_case(record):
    table = read("a.json", json.dumps(record))
    assert (table.frame.height, list(table.header)) == (1, [name.lower() for name in record])


def test_a_list_of_chats_is_not_one_chat():
    cases = [{"id": name, "messages": [{"role": "user", "content": "Hi"}]} for name in "ab"]
    assert read("a.json", json.dumps({"conversations": cases})).frame["id"].to_list() == ["a", "b"]
