import json
from pathlib import Path

import pytest

from trueup.domain.errors import InputError
from trueup.read.cases import read_cases
from trueup.read.labels import consensus, labelled
from trueup.read.options import TableOptions


def join(cases, labels, columns=None, **where):
    if isinstance(labels, str) and "\n" in labels:
        Path("given.csv").write_text(labels)
        labels = "given.csv"
    options = TableOptions.of(columns, where, labels)
    return labelled(read_cases(cases, options), options)


def labels_by(column, read):
    return {key: label for key, label in read.cases.frame.select(column, "label").rows() if label}


@pytest.mark.parametrize(
    ("votes", "label"),
    [
        (["Pass", "yes", "fail"], "Pass"),
        (["pass", "fail"], None),
        (["pass", "n/a", ""], "pass"),
        (["a", "b", "tie"], None),
        (["1", "5", "4"], "4"),
        (["0", "1"], None),
        ([], None),
    ],
)
def test_consensus(votes, label):
    assert consensus(votes) == label


def test_ids_match_whatever_their_case_and_strays_are_counted():
    read = join("inspect.eval", "ID,Human,weight\n Q1 ,Correct,2\nq3,incorrect,5\nq9,correct,1\n", {"label": "human"})
    assert labels_by("id", read) == {"q1": "Correct", "q3": "incorrect"}
    assert labels_by("weight", read) == {"2": "Correct", "5": "incorrect"}
    assert read.notes == ["Left out 1 of the labels in given.csv, which match no case, such as 'q9'."]


def test_several_annotators():
    read = join("inspect.eval", "id,annotator,label\nq1,a,pass\nq1,b,fail\nq1,c,pass\nq2,a,pass\nq2,b,fail\n")
    assert labels_by("id", read) == {"q1": "pass"}
    assert json.loads(read.cases.frame["human_labels"][0]) == ["pass", "fail", "pass"]
    assert "split on 1 of" in read.notes[0]
    listed = [{"id": "q1", "human_labels": [0, 0, 1]}]
    assert labels_by("id", join("inspect.eval", listed)) == {"q1": "0"}


def test_the_cases_own_labels_are_never_mixed_in():
    cases = [{"id": "1", "output": "a", "label": "pass"}, {"id": "2", "output": "b", "label": "pass"}]
    read = join(cases, "id,label\n1,fail\n")
    assert labels_by("id", read) == {"1": "fail"}
    assert "were not used" in read.notes[0]


def test_label_studios_task_numbers_are_not_ids():
    """Its first task is the quiz's last question."""
    cases = [{"id": 6, "output": "Ag"}, {"id": 4, "output": "Eight\n"}, {"id": 3, "output": "Saturn"}]
    assert labels_by("id", join(cases, "label-studio.json")) == {"4": "Pass", "3": "Fail"}
    flat = "id,annotation_id,annotator,lead_time,output,label\n3,1,1,2.5,Ag,Fail\n"
    assert labels_by("id", join(cases, flat)) == {"6": "Fail"}
    with pytest.raises(InputError, match="only the numbers of its tasks"):
        join([{"id": 3, "verdict": "pass"}], "label-studio.json")


def test_deepevals_positions_yield_to_the_work():
    read = join("deepeval.json", "id,output,label\ntest_case_0,Saturn,fail\n")
    assert labels_by("id", read) == {"test_case_2": "fail"}
    assert labels_by("output", join("deepeval.json", "id,label\ntest_case_0,pass\n")) == {"Paris": "pass"}


@pytest.mark.parametrize(
    ("labels", "where"),
    [
        ("id,epoch,label\nq2,2,fail\n", {}),
        ("id,label\nq2/epoch=2,fail\n", {}),
        ("id,output,label\nq2,Eight (2),fail\n", {}),
        ("id,label\nq2,fail\n", {"epoch": "2"}),
        ("id,output,label\nq2,Eight (1),pass\nq2,Eight (2),fail\n", {"epoch": "2"}),
    ],
)
def test_ways_to_label_one_epoch(labels, where):
    assert labels_by("output", join("inspect-epochs.eval", labels, **where)) == {"Eight (2)": "fail"}


def test_the_input_tells_equal_outputs_apart():
    cases = [{"input": "Is 2 even?", "output": "Yes"}, {"input": "Is 3 even?", "output": "Yes"}]
    assert labels_by("input", join(cases, "input,output,label\nIs 3 even?,Yes,fail\n")) == {"Is 3 even?": "fail"}
    with pytest.raises(InputError, match=r"row 2: .* several pieces of work.* 'input'"):
        join(cases, "output,label\nYes,fail\n")


@pytest.mark.parametrize(
    ("cases", "labels", "message"),
    [
        ("inspect-epochs.eval", "id,label\nq1,pass\nq2,pass\n", r"row 3: .* several pieces of work.*--where epoch=1"),
        ("inspect.eval", "id,output,label\nq1,Lyon,fail\n", "row 2: 'q1' has another output in inspect.eval"),
        ("inspect.eval", "id,label\nq1,pass\nq1,fail\n", "row 3: the id 'q1' repeats with another label"),
        ("inspect.eval", "id,label\n1,pass\n", "no id matches a case"),
        ("inspect.eval", "output,label\nLyon,pass\n", "no label is about a case"),
        ("inspect.eval", "name,label\nq1,pass\n", "cannot be joined"),
        ("inspect.eval", "id,grade\nq1,pass\n", "no 'label' column"),
    ],
)
def test_a_doubtful_join_is_refused(cases, labels, message):
    with pytest.raises(InputError, match=f"given.csv.*{message}"):
        join(cases, labels)
