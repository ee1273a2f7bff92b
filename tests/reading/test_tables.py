"""A table as people save it gives the clean table's corpus, or a message that names the cause."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from trueup.domain.case import ASSUMED_WEIGHT
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError
from trueup.domain.scale import Scale
from trueup.read.cases import freeze, read_cases, require_work
from trueup.read.export import write_table
from trueup.read.options import TableOptions
from trueup.read.rubric import read_rubric
from trueup.read.scales import infer_scale
from trueup.read.table import read_table
from trueup.read.verdicts import read_recorded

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
    frozen = freeze(read_cases(source, TableOptions.of(**options)).cases, Scale())
    return Corpus(frozen.frame.drop(ASSUMED_WEIGHT, strict=False))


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
    "joined.csv": CLEAN.replace("\n7,", "\n\ufeffid,output,label,weight\n7,"),
    "averaged.csv": CLEAN + "Total,,,4.5\nAverage,,50%,1.5\n",
    "footnote.csv": CLEAN + "\nExported on 3 May\n",
    "padded-footnote.csv": CLEAN + ",,,\nExported on 3 May,,,\n",
    "from-r.csv": CLEAN.replace("no,,", "no,NA,"),
    "wide-digits.csv": CLEAN.replace("1.5", "１．５"),
    "lines.json": LINES,
    "list.jsonl": json.dumps(ROWS, indent=2),
    "pandas.json": pd.DataFrame(ROWS).to_json(),
    "columns.json": json.dumps(pl.DataFrame(ROWS).to_dict(as_series=False)),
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
        ("a.csv", "id;label;weight\n1;pass;1,234\n", "a.csv, row 2: weight '1,234' could be a fraction or"),
        ("a.csv", "id;label;weight\n1;pass;0,5\n2;pass;1.200\n", "a.csv, row 3: weight '1.200' could be a fraction"),
        ("a.csv", 'id,output\n1,"two\nlines"\n2,"He said "hi" to me"\n', "a.csv, row 3: a cell starts with a quot"),
        ("a.csv", 'id,output\n1,"He said \\"hi\\" to me"\n', "a.csv, row 2: a cell starts with a quotation mark"),
        ("a.tsv", "id\toutput\tlabel\n1\tone\ntwo\tpass\n", "a.tsv, row 3: this looks like the rest of the row"),
        ("a.tsv", "id\tlabel\toutput\n1\tpass\tone\n\nand two\n2\tfail\tx\n", "a.tsv, row 4: this looks like the rest"),
        ("a.json", '```json\n[{"id": 1}]\n```', "Remove the ``` lines"),
        ("a.json", '[{"id": 1},\n]', "Remove the comma before the bracket"),
        ("a.json", "[{“id”: 1}]", "Use straight quotation marks"),
        ("a.jsonl", '{\n"id": 1\n}\n{\n"id": 2\n}', "line 4: not valid JSON: several values need a line each"),
        ("a.yaml", "- id: 1\n\toutput: x\n", "Indent with spaces"),
        ("a.yaml", "- id:\xa01\n  output: x\n", "no-break space"),
        ("a.yaml", "- output: Note: x\n", "Quote text that holds a colon"),
        ("a.csv", "id,label,weight\n1,pass,2\n2,pass,\n", "a.csv, row 3: this labelled case has no weight"),
        (
            "a.csv",
            "id,output\n1,ok\n2,café\n".encode("cp1252"),
            'line 3: not UTF-8 text. Save it as plain text in UTF-8 (in Excel: Save As, "CSV UTF-8")',
        ),
        (
            "a.csv",
            "id,trial,label,verdict\n1,1,pass,pass\n1,2,fail,pass\n",
            "row 3: the id '1' repeats with another label",
        ),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2,\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2, "label": "maybe"}\n', "a.jsonl, line 3: label 'maybe'"),
        ("a.jsonl", '{"id": 1}\n[2]\n', "a.jsonl, line 2: expected an object"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "id": 3}\n', "a.jsonl, line 2: 'id' is given twice"),
        ("a.json", '[{"id": 2,\n"id": 3}]', "a.json: 'id' is given twice"),
        ("a.json", '{"dev": [{"id": 1}], "test": [{"id": 2}]}', "'dev', 'test' could each hold the records"),
        ("a.csv", "output,topic\nx,y\nlabel,score\n", "a.csv: rows 1 and 3 could both be the header"),
        ("a.csv", "output,label\na,1\nb,1\nc,0\nTotal,2\n", "a.csv, row 5: label '2' is not one of"),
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
    write_table(pl.DataFrame({"id": cells, "verdict": "pass"}), Path("out" + ending))
    assert read_table("out" + ending, TableOptions(), "rows").frame["id"].to_list() == cells
    if ending == ".csv":
        lines = Path("out.csv").read_text().splitlines()
        assert [line for line in lines if line.strip('"').lstrip()[0] in "=+-@"] == ["-2,pass"]


@pytest.mark.parametrize("late", ['"label": "pass"', '"label" : "pass"'])
def test_a_key_that_first_appears_late_in_a_long_file_is_read(late):
    lines = [f'{{"id": {n}, "output": "x"}}\n' for n in range(3000)] + [f'{{"id": "last", "output": "x", {late}}}\n']
    assert corpus(saved("a.jsonl", "".join(lines))).frame["label"][-1] == "pass"


def test_a_bad_byte_deep_in_a_file_is_placed_by_its_line():
    with pytest.raises(InputError, match="line 30002: not UTF-8"):
        corpus(saved("a.csv", ("output\n" + "é ok\n" * 30_000).encode() + b"caf\xe9\nmore\n"))


@pytest.mark.parametrize(
    ("name", "content", "outputs"),
    [
        (
            "a.tsv",
            'id\toutput\n1\t"Hi" she said\n2\t"Open\n3\tshut" he said\n',
            ['"Hi" she said', '"Open', 'shut" he said'],
        ),
        ("a.csv", 'Disks\nid,output\n1,a 5" disk\n', ['a 5" disk']),
        ("a.csv", 'id,output\n1,a 5" disk\n2,a 3" disk\n', ['a 5" disk', 'a 3" disk']),
        ("a.csv", 'id,output\n1,a 5" disk\n2,"Yes, it is"\n', ['a 5" disk', "Yes, it is"]),
        ("a.csv", 'id,output\n1,"So, ""yes"""\n2,    return 1\n', ['So, "yes"', "    return 1"]),
        ("a.csv", "id,output,label\n1,no label yet\n2,nor here\n3,x,pass\n", ["no label yet", "nor here", "x"]),
    ],
)
def test_quotation_marks_spaces_and_short_rows_leave_the_text_as_it_is(name, content, outputs):
    assert corpus(saved(name, content)).frame["output"].to_list() == outputs


def test_numbers_as_spreadsheets_show_them():
    text = "id;verdict;score;usd\n1;pass;7,125;$0.01\n2;fail;2,5;0,02 USD\n3;pass;8/10;\n"
    read = read_cases(saved("a.csv", text), TableOptions())
    judgments = read_recorded(read.verdicts, read.cases.frame["id"], Scale()).judgments
    assert judgments.select("score", "usd").rows() == [(7.125, 0.01), (2.5, 0.02), (8, None)]


def test_weights_with_marks_between_thousands():
    spelled = {"1,250.5": "1250.5", "1.250,5": "1250.5", "1\xa0250": "1250", "1,000,000": "1000000", "1.250": "1.25"}
    assert corpus([{"id": text, "weight": text} for text in spelled]).frame["weight"].to_list() == [*spelled.values()]


def test_one_name_in_several_spellings_is_one_group():
    rows = [{"id": n, "group": name} for n, name in enumerate(["Café 1", "cafe\u0301\xa01", "Ｃafé 1 "])]
    assert set(corpus(rows).frame["group"]) == {"Café 1"}


def test_na_among_classes_needs_the_rubric_to_say_what_it_is():
    cases = read_cases([{"id": 1, "label": "EU"}, {"id": 2, "label": "NA"}], TableOptions()).cases
    with pytest.raises(InputError, match="'NA' could be a class, or no label"):
        infer_scale(cases, None)
    assert freeze(cases, Scale("classes", ("EU", "NA"))).frame["label"].to_list() == ["EU", "NA"]
    assert freeze(cases, Scale("classes", ("EU", "US"))).frame["label"].to_list() == ["EU", None]


def test_a_merged_cell_stands_for_each_of_its_rows():
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Notes").merge_range("C4:C6", "Read me first")
        sheet = book.add_worksheet("Cases")
        sheet.write_row("B3", ["output", "input"])
        sheet.write_column("B4", ["a", "b", "c"])
        sheet.merge_range("C4:C5", "Why?")
    assert corpus("a.xlsx").frame["input"].to_list() == ["Why?", "Why?", None]


def test_of_two_sheets_of_cases_neither_is_chosen_for_its_notes():
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("May").write_row("A1", ["output", "label"])
        book.add_worksheet("June").write_row("A1", ["output", "label", "notes"])
    with pytest.raises(InputError, match="'June' and 'May' could both be the table"):
        corpus("a.xlsx")


def test_a_missing_column_is_looked_for_among_the_files_own():
    cases = read_cases(saved("a.csv", "essay,human\nx,pass\n"), TableOptions.of({"label": "human"})).cases
    with pytest.raises(InputError, match=r"no 'output' column among essay, human\. Name it"):
        require_work(cases, None, Scale())


def test_a_label_inside_another_column_does_not_reach_the_judge():
    rows = [{"output": "x", "meta": {"page": 3, "Human": "pass"}}]
    read = corpus(rows, columns={"label": "meta.human", "context": "meta"})
    assert read.frame.select("label", "context").rows() == [("pass", '{"page": 3}')]
    cases = read_cases(rows, TableOptions.of({"label": "meta.human"})).cases
    with pytest.raises(InputError, match="may not see the column 'meta'"):
        require_work(cases, read_rubric({"text": "Good?", "columns": ["meta"]}), Scale())


@pytest.mark.parametrize("work", [".", "HEAD~..HEAD"])
def test_work_given_as_a_folder_or_a_range_leaves_out_the_answers(work):
    Path("anchors").mkdir()
    for name in ("anchors/a.yaml", "known-issues.md", "report.md"):
        saved(name, "the flaw" if name != "report.md" else "the work")
    saved("a.csv", f"files,known_issues\n{work},the flaw\n")
    for step in ("init", "commit --allow-empty -m first", "add .", "commit -m second"):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *step.split()], check=True)
    read = read_cases("a.csv", TableOptions())
    [output] = read.cases.frame["output"]
    assert "the work" in output and "the flaw" not in output
    assert read.notes[0].count("holds the answers") == 3


def test_a_plain_table_imports_no_other_reader():
    program = """import sys
from trueup.read.options import TableOptions
from trueup.read.cases import read_cases
read_cases("a.csv", TableOptions()), read_cases("a.jsonl", TableOptions())
print(*sys.modules)"""
    saved("a.csv", CLEAN), saved("a.jsonl", LINES)
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "polars" in imported
    assert not imported & {"pydantic", "yaml", "fastexcel", "numpy", "trueup.read.tools.export", "trueup.read.work"}


def test_a_table_inside_a_cell_is_not_the_files_header():
    table = "Results:\n| id | label | score |\n|---|---|---|"
    assert corpus(saved("a.csv", f'id,output\n1,"{table}"\n')).frame["output"].to_list() == [table]


def test_a_data_frames_json_needs_no_id_or_label():
    text = pd.DataFrame({"input": ["a", "b"], "output": ["c", "d"]}).to_json()
    assert corpus(saved("a.json", text)).frame["output"].to_list() == ["c", "d"]


def test_na_in_lower_case_is_not_dropped_from_the_classes():
    with pytest.raises(InputError, match="could be a class, or no label"):
        infer_scale(read_cases([{"id": 1, "label": "eu"}, {"id": 2, "label": "na"}], TableOptions()).cases, None)
