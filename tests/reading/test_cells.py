"""A cell holds what the file says."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.domain.errors import InputError
from trueup.read import json_lines
from trueup.read.cells import ROW, from_records
from trueup.read.options import TableOptions
from trueup.read.table import read_table


def outputs(name, content):
    Path(name).write_bytes(content.encode())
    return read_table(name, TableOptions(), "cases").frame["output"].to_list()


def test_nested_values_of_json_lines_keep_their_escapes():
    value = [{'a "key"': r"\frac{a}{b} \d+", "code": "\tprint(1)\f"}]
    assert json.loads(outputs("a.jsonl", json.dumps({"output": value}))[0]) == value


ESCAPES = [r"\ud83d", r"\ude00", r"\uD83D\uDE00", r"\u0000", r"\u00e9", r"\\", r"\"", r"\/", r"\n", "u", "é", "\u2028"]
LITERALS = st.one_of(
    st.lists(st.sampled_from(ESCAPES), max_size=3).map(lambda pieces: f'"{"".join(pieces)}"'),
    st.from_regex(r"-?(0|[1-9][0-9]{0,21})(\.[0-9]{1,22})?([eE][-+]?[0-9]{1,3})?", fullmatch=True),
    st.floats().map(json.dumps),
    st.sampled_from(["true", "null", "-0", "-0.0", "[1.0]", '{"a": 1}']),
)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(['"text"', "0.5"]), LITERALS)
def test_a_late_line_is_read_as_json_whatever_shape_the_first_have(usual, late):
    lines = [f'{{"id": 1, "value": {value}}}' for value in [usual] * 100 + [late]]
    frame, skipped = json_lines.from_json_lines("\n".join(lines).encode(), "a.jsonl")
    expected = from_records(enumerate(map(json.loads, lines), 1), "a.jsonl", "line")
    assert (frame.rows(), skipped) == (expected.frame.rows(), expected.skipped)


def test_a_key_that_is_repeated_in_a_late_line_is_refused():
    with pytest.raises(InputError, match="line 201: 'output' is given twice"):
        outputs("a.jsonl", '{"output": "a"}\n' * 200 + '{"output": "a", "output": "b"}\n')


def test_batches_of_lines_keep_their_order_and_numbers(monkeypatch):
    monkeypatch.setattr(json_lines, "_BATCH_BYTES", 10)
    data = b'{"a": 1.5, "b": "x"}\n\n{"B": ["y"]}\n{"c": 1e-7, "a": 2}'
    frame = json_lines.from_json_lines(data, "a.jsonl").frame
    assert frame.columns == [ROW, "a", "b", "c"]
    assert frame.rows() == [(1, "1.5", "x", None), (3, None, '["y"]', None), (4, "2", None, "1e-07")]


def test_yaml_types_only_nested_scalars_whose_spelling_is_kept():
    text = "- output: 1.0\n- output: [3, '3', 0.5, true, no, 007, 1.10, 2026-01-02, ~]\n"
    assert outputs("a.yaml", text) == ["1.0", '[3, "3", 0.5, true, "no", "007", "1.10", "2026-01-02", null]']


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_quoted_cell_keeps_line_ends_of_its_own(end):
    assert outputs("a.csv", end.join(["id,output", '1,"a\r\nb\rc\nd"', "2,e", ""])) == ["a\r\nb\rc\nd", "e"]


def test_a_users_apostrophe_is_text():
    assert outputs("a.csv", "output,verdict\n'-' is a dash,pass\n'=1,fail\n") == ["'-' is a dash", "'=1"]


@pytest.mark.parametrize("mark", ["labelled_by", "twin_of"])
def test_the_apostrophe_that_guards_a_formula_in_an_export_is_not(mark):
    assert outputs("a.csv", f"output,{mark}\n'=1,a\n") == ["=1"]
