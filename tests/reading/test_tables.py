"""A table as people save it gives the clean table's corpus, or a message that names the cause."""

import gzip
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from trueup.domain.errors import InputError
from trueup.domain.scale import Scale
from trueup.domain.table_options import TableOptions
from trueup.read.cases import freeze, read_cases
from trueup.read.export import write_table
from trueup.read.table import read_table

ROWS = [
    {"id": "007", "output": 'Größe 5", ja; 否', "label": "pass", "weight": "1.5"},
    {"id": "7", "output": "two\nlines", "label": "fail", "weight": "2"},
    {"id": "x", "output": "no", "label": None, "weight": "1"},
]
CLEAN = 'id,output,label,weight\n007,"Größe 5"", ja; 否",pass,1.5\n7,"two\nlines",fail,2\nx,no,,1\n'
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
YAML = """cases:
  - {id: 007, output: 'Größe 5", ja; 否', label: yes, weight: 1.5}
  - {id: 7, output: "two\\nlines", label: no, weight: 2}
  - {id: x, output: no, label: , weight: 1}
"""


def corpus(source, **options):
    return freeze(read_cases(source, TableOptions.of(**options)).cases, Scale())


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


FILES = {
    "clean.csv": CLEAN,
    "bom.csv": "\ufeff" + CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "semicolons.csv": 'id;output;label;weight\n007;"Größe 5"", ja; 否";pass;1,5\n7;"two\nlines";fail;2,0\nx;no;;1\n',
    "tabs.tsv": 'id\toutput\tlabel\tweight\n007\tGröße 5", ja; 否\tpass\t1.5\n7\t"two\nlines"\tfail\t2\nx\tno\t\t1\n',
    "titled.csv": "Review, March\n\n" + CLEAN,
    "totalled.csv": CLEAN + "\nTotal,,,4.5\n",
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "typed-by-hand.csv": CLEAN.replace("pass", "Ｐａｓｓ").replace("fail", "Fail."),
    "separator-hint.csv": "sep=,\n" + CLEAN,
    "blank-rows.csv": CLEAN.replace("\n7", "\n\n,,,\n \n7") + "\n\n",
    "spellings.csv": CLEAN.replace("id,output,label", " ID ,Output,LABEL ")
    .replace("pass", "PASS ")
    .replace("fail", "0"),
    "not-applicable.csv": CLEAN.replace("no,,", "no,N/A,"),
    "space-before-quote.csv": CLEAN.replace(',"', ', "'),
    "empty-columns.csv": 'id,output,label,weight,,\n007,"Größe 5"", ja; 否",1,1.5,,\n7,"two\nlines",no,2,,\nx,no,,1\n',
    "zipped.CSV.gz": gzip.compress(CLEAN.encode()),
    "clean.jsonl": LINES,
    "blank-lines.jsonl": "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
    "typed.jsonl": LINES.replace('"7"', "7")
    .replace('"pass"', "true")
    .replace('"2"', "2.0")
    .replace('"label"', '"Label"', 1),
    "list.json": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": 1, "cases": ROWS}),
    "cases.yaml": YAML,
}


@pytest.mark.parametrize("name", FILES)
def test_every_saving_of_a_table_gives_the_same_corpus(name):
    read = corpus(saved(name, FILES[name]))
    assert read.frame.to_dicts() == ROWS
    assert read.id == corpus(ROWS).id


def test_data_frames_parquet_and_spreadsheets_give_the_same_corpus():
    typed = pl.DataFrame(ROWS).with_columns(pl.col("weight").cast(float))
    typed.write_parquet("cases.parquet")
    with xlsxwriter.Workbook("cases.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me first")
        sheet = book.add_worksheet("Cases")
        for place, row in enumerate(
            [["Review"], [], typed.columns, typed.row(0), [7, *typed.row(1)[1:]], typed.row(2)]
        ):
            sheet.write_row(place, 1, row)
    for source in (
        typed,
        pd.DataFrame(typed.to_dicts()),
        pd.DataFrame(ROWS).set_index("id"),
        "cases.parquet",
        "cases.xlsx",
    ):
        assert corpus(source).frame.to_dicts() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv: holds no cases"),
        ("a.csv", "id,output,label\n\n", "a.csv: holds no cases"),
        ("a.jsonl", "\n", "a.jsonl: holds no cases"),
        ("a.csv", "id,label\n1,pass\n\n2,psas\n", "a.csv, row 4: label 'psas' is not one of pass, fail"),
        ("a.csv", "id,label\n1,pass\n2,fail\n1 ,fail\n", "a.csv, row 4: the id '1' repeats row 2"),
        ("a.csv", "id,output,label\n1,a, b,pass\n", "a.csv, row 2: 4 cells under 3 column names"),
        ("a.csv", 'id,output,label\n1,a,pass\n2,"b,pass\n3,c,fail\n', "a.csv, row 3: a quotation mark is never closed"),
        ("a.csv", "id,Label,label\n1,pass,fail\n", "a.csv, row 1: two columns are named 'label'"),
        ("a.csv", "id,label,weight\n1,pass,-1\n", "a.csv, row 2: weight '-1' is not a number above 0"),
        ("a.csv", "id;label;weight\n1;pass;1,234\n", "a.csv, row 2: weight '1,234' is not a number"),
        ("a.csv", "id,label,weight\n1,pass,2\n2,pass,\n", "a.csv, row 3: this labelled case has no weight"),
        ("a.csv", "id,output\n1,ok\n2,café\n".encode("cp1252"), "a.csv, line 3: not UTF-8"),
        (
            "a.csv",
            "id,trial,label,verdict\n1,1,pass,pass\n1,2,fail,pass\n",
            "row 3: the id '1' repeats with another label",
        ),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2,\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2, "label": "maybe"}\n', "a.jsonl, line 3: label 'maybe'"),
        ("a.jsonl", '{"id": 1}\n[2]\n', "a.jsonl, line 2: expected an object"),
        ("a.json", "[" * 100_000, "nested more than 100 levels deep"),
        ("a.yaml", "- {id: 1, id: 2}\n", "a.yaml, line 1: not valid YAML: 'id' is given twice"),
        ("a.yaml", "&a [*a]", "aliased too deeply"),
        ("a.xlsx", "not a workbook", "a.xlsx: not a spreadsheet"),
        ("a.parquet", "nor this", "a.parquet: not a Parquet file"),
        ("a.csv.gz", "nor this", "a.csv.gz: cannot be read"),
        ("a.docx", "", "a.docx: a table's name must end in"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_input_is_named_by_file_row_and_cause(name, content, message):
    with pytest.raises(InputError) as fault:
        corpus(saved(name, content))
    assert message in str(fault.value)


def test_cases_without_ids_are_known_by_their_content():
    first, second = corpus([{"output": "a"}, {"output": "b"}]), corpus([{"output": "b"}, {"output": "b"}])
    assert second.frame["id"].to_list() == [first.frame["id"][1], first.frame["id"][1] + "-2"]


def test_map_and_where():
    rows = [{"Answer": "a", "Human": "yes", "set": "Dev"}, {"Answer": "b", "Human": "no", "set": "test"}]
    kept = corpus(rows, columns={"output": "answer", "label": "HUMAN"}, where={"set": " dev"})
    assert kept.frame.select("output", "label").rows() == [("a", "pass")]
    with pytest.raises(InputError, match=r"no row has set = train\. It has: Dev, test"):
        corpus(rows, where={"set": "train"})


def test_half_an_emoji_and_odd_column_names_are_harmless():
    read = corpus(saved("a.jsonl", '{"id": "1", "output": "cut \\ud83d", "*": "x", "^a$": "y"}\n'))
    assert read.frame.row(0, named=True) == {"id": "1", "output": "cut ?", "*": "x", "^a$": "y", "label": None}


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".json", ".jsonl", ".parquet"])
def test_exports_read_back_the_same_and_hold_no_formula(ending):
    cells = ["=1+1", "+SUM(A1)", "@x", "-2", "- item", "'=quoted", "'tis", "\t=x", "é"]
    write_table(pl.DataFrame({"id": cells}), Path("out" + ending))
    assert read_table("out" + ending, TableOptions(), "rows").frame["id"].to_list() == cells
    if ending == ".csv":
        lines = Path("out.csv").read_text().splitlines()
        assert [line for line in lines if line.strip('"').lstrip()[0] in "=+-@"] == ["-2"]


@pytest.mark.parametrize("late", ['"label": "pass"', '"label" : "pass"'])
def test_a_key_that_first_appears_late_in_a_long_file_is_read(late):
    lines = [f'{{"id": {n}, "output": "x"}}\n' for n in range(3000)] + [f'{{"id": "last", "output": "x", {late}}}\n']
    assert corpus(saved("a.jsonl", "".join(lines))).frame["label"][-1] == "pass"


def test_a_bad_byte_deep_in_a_file_is_placed_by_its_line():
    with pytest.raises(InputError, match="line 30002: not UTF-8"):
        corpus(saved("a.csv", ("output\n" + "é ok\n" * 30_000).encode() + b"caf\xe9\nmore\n"))
