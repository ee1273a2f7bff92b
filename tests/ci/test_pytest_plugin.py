import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import armed_project
from support.corpora import labelled, recorded, write

import trueup
from trueup.testing import assert_certified, assert_passes

SUITE = """\
import sys

WORK = "bad answer 2 " + "s3cret"

def test_unused():
    assert not {"polars", "numpy", "pydantic", "sqlalchemy", "trueup.domain"} & set(sys.modules)

def test_calibrated(assert_calibrated):
    assert assert_calibrated("cases.csv", verdicts="twice.csv").results[0].checks["kappa"].value == 1

def test_unmeasured(assert_calibrated):
    assert_calibrated("cases.csv", verdicts="once.csv")

def test_certified(assert_certified):
    assert_certified()

def test_good(assert_passes):
    assert_passes("good answer 1")

def test_object(assert_passes):
    assert_passes({"answer": WORK})

def test_bad(assert_passes):
    open("mood.json", "w").write('{"reply": {"verdict": "fail", "reason": "s3cret reason"}}')
    assert_passes(WORK)
"""


def test_a_users_suite():
    armed_project.arm()
    trueup.certificate()
    write("cases.csv", labelled())
    write("twice.csv", recorded(labelled()))
    write("once.csv", recorded(labelled(), trials=(1,)))
    Path("test_mine.py").write_text(SUITE)
    ran = subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], capture_output=True, text=True)
    xml = Path("out.xml").read_text()
    tests = {test.get("name"): [child.text for child in test] for test in ElementTree.fromstring(xml).iter("testcase")}
    failed = {name for name, failures in tests.items() if failures}
    assert failed == {"test_unmeasured", "test_object", "test_bad"}, ran.stdout
    assert "second time" in tests["test_unmeasured"][0] and "sent back" in tests["test_bad"][0]
    assert "s3cret reason" in ran.stdout and "s3cret" not in xml


def test_neither_an_unarmed_judge_nor_a_missing_verdict_is_a_pass():
    armed_project.arm()
    trueup.certificate()
    armed_project.set_mood(reply="perhaps")
    with pytest.raises(AssertionError, match="no verdict"):
        assert_passes("good answer 1")
    Path("mood_judge.py").write_text(armed_project.JUDGE + "# edited\n")
    with pytest.raises(AssertionError, match=r"no judge is armed.*judge changed"):
        assert_passes("good answer 3")
    assert armed_project.calls() == ["good answer 1"]
    with pytest.raises(AssertionError, match="does not hold"):
        assert_certified()
