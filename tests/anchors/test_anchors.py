import json
from datetime import date
from pathlib import Path

import pytest
import yaml

import trueup
from trueup.checks.rubric.anchors import anchors
from trueup.read.anchors import anchors_of, with_frozen
from trueup.read.cases import read_cases
from trueup.read.options import TableOptions
from trueup.read.rubric import read_rubric

RUBRIC = """
criteria:
  - {name: depth, question: How deep is it?, weight: 0.75, scale: [0, 10]}
  - name: contact
    weight: 0.25
    not_contains: wrong@example.org
    deductions: [{error: wrong address, points: 1}]
guards: [{same_error: 2, cap: 2}]
"""
JUDGE = """
def depth(case):
    return {"depth": {"score": min(10, len(case["output"].split())), "reason": "It says " + case["output"]}}
"""
THIN = "Mail wrong@example.org or wrong@example.org"
RECORD = ("anchor", "record", "cases.jsonl", "--rubric", "guide.yaml", "--judge", "python:judges:depth")
FILE = Path("anchors/guide/thin.yaml")


def write_cases(thin=THIN, name="thin"):
    rows = [
        {"id": name, "output": thin, "role": "Negative control", "bounds": '{"depth": {"max": 4}}'},
        {"id": "expert", "output": "word " * 12, "role": "expert_reference"},
        {"id": "other", "output": "Anything."},
    ]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture(autouse=True)
def project(workdir):
    Path("guide.yaml").write_text(RUBRIC)
    Path("judges.py").write_text(JUDGE)
    write_cases()


def check(controls=("thin", "expert")):
    rubric = read_rubric("guide.yaml")
    return anchors(anchors_of(Path(), rubric), controls, rubric)


def edit(old, new):
    assert old in FILE.read_text()
    FILE.write_text(FILE.read_text().replace(old, new, 1))


def test_a_reading_holds_its_date_entries_and_cap_but_not_the_work(cli):
    assert check().state == "unmeasured"
    assert [anchor["name"] for anchor in cli(*RECORD, "--json").json["anchors"]] == ["thin", "expert"]
    anchor = yaml.safe_load(FILE.read_text())
    (reading,) = anchor["readings"]
    assert reading["measured_on"] == date.today().isoformat() and "can change" in anchor["notice"]
    entries = [(entry["name"], entry["score"], entry["out_of"], entry["weight"]) for entry in reading["entries"]]
    assert entries == [("depth", 4, 10, 0.75), ("contact", 0, 10, 0.25)]
    assert (reading["score"], reading["caps"][0]["at"]) == (2, 2)
    assert "example.org" not in FILE.read_text()
    assert (check().state, check(["thin", "new"]).state) == ("pass", "unmeasured")


def test_verifies_from_the_file_alone(cli, tmp_path_factory, monkeypatch):
    cli(*RECORD)
    text = FILE.read_text()
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    Path("thin.yaml").write_text(text)
    ran = cli("anchor", "verify", "thin.yaml", "--json")
    (anchor,) = ran.json["anchors"]
    assert (ran.code, anchor["artifact"], anchor["readings"][0]["derived"]) == (0, "gone", 2)
    assert not Path(".trueup").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("score: 2.0", "score: 3.0", "its entries give 2"),
        ("score: 4.0", "score: 2.0", "its entries give 1.5"),
        (date.today().isoformat(), "last week", "measured_on"),
        ("output: Mail", "output: Write to", "frozen copy that was edited"),
    ],
)
def test_an_edit_breaks_the_anchor(cli, old, new, cause):
    cli(*RECORD, "--copy")
    edit(old, new)
    ran = cli("anchor", "verify")
    assert ran.code == 1 and cause in ran.out
    assert check().state == "fail"


def test_a_changed_artifact_is_noticed_and_both_readings_stay(cli):
    cli(*RECORD)
    edit("readings:", "# Agreed in review.\nreadings:")
    first = FILE.read_text()
    assert cli(*RECORD).code == 0 and FILE.read_text() == first
    write_cases("A repaired answer of six words.")
    assert (cli("anchor", "verify").code, check().state) == (3, "unmeasured")
    ran = cli("anchor", "verify", FILE, *RECORD[3:], "--json")
    assert (ran.code, ran.json["spend"]["calls"]) == (0, 1)
    assert [reading["score"] for reading in ran.json["anchors"][0]["readings"]] == [2, 7]
    assert FILE.read_text().startswith(first)


def test_a_frozen_copy_joins_the_cases_once_the_live_one_differs(cli):
    def cases():
        held = anchors_of(Path(), read_rubric("guide.yaml"))
        return with_frozen(read_cases("cases.jsonl", TableOptions()).cases, held).frame

    cli(*RECORD, "--copy")
    assert cases().height == 3
    write_cases("Repaired.")
    (frozen,) = cases()[3:].to_dicts()
    assert (frozen["output"], frozen["role"], frozen["bounds"]) == (THIN, "negative_control", '{"depth": {"max": 4}}')


def test_a_revision_that_passes_the_frozen_control_is_not_calibrated(cli):
    def checks():
        (result,) = trueup.calibrate("cases.jsonl", "guide.yaml", "python:judges:depth").results
        return result.checks["controls"].state, result.checks["anchors"].state

    cli(*RECORD, "--copy")
    assert checks() == ("pass", "pass")
    write_cases("Thin.")
    Path("guide.yaml").write_text(RUBRIC.replace("not_contains: wrong", "not_contains: other").replace("0.75", "0.1"))
    assert checks() == ("fail", "unmeasured")


def test_verify_sends_no_file_from_outside_the_project(cli, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "notes.md"
    outside.write_text("Before.")
    assert cli("anchor", "record", outside, *RECORD[3:]).code == 0
    outside.write_text("After.")
    ran = cli("anchor", "verify", *RECORD[3:], "--json")
    assert (ran.code, ran.json["spend"]["calls"]) == (3, 0)


@pytest.mark.parametrize("text", ["no", "null", " a\r\n\tb \x85\u2028 \x1b é 😀\n\n", "- x: 007\n# y"])
def test_any_text_survives_freezing(text):
    write_cases(text)
    assert trueup.record_anchors("cases.jsonl", "guide.yaml", "python:judges:depth", ids="thin", copy=True).passed
    assert anchors_of(Path(), read_rubric("guide.yaml"))[0].anchor.readings[0].frozen_copy["output"] == text


def test_an_id_cannot_lead_out_of_the_folder(cli):
    write_cases(name="../../Thin")
    (thin, _) = cli(*RECORD, "--json").json["anchors"]
    assert Path(thin["file"]).parent == FILE.parent and thin["name"] == "../../Thin"


def test_an_enumerated_ratio_over_a_binary_file(cli):
    Path("app.ccz").write_bytes(b"PK\x03\x04\xff\xfe\x80")
    rules = [f"rule {n};{'yes' if n < 7 else 'no'};2" for n in range(10)]
    operations = [f"operation {n};{int(n < 11)};" for n in range(12)]
    Path("counted.csv").write_text("\n".join(["Name;Score;Weight", *rules, *operations]))
    (anchor,) = cli("anchor", "record", "app.ccz", "--entries", "counted.csv", "--json").json["anchors"]
    (reading,) = anchor["readings"]
    assert (reading["numerator"], reading["denominator"], reading["derived"]) == (25, 32, 25 / 32)
    assert "operation 11" in Path(anchor["file"]).read_text()
    Path("app.ccz").write_bytes(b"PK\x03\x04\xff\xfe\x81")
    assert cli("anchor", "verify").code == 3


def test_a_text_file_under_a_plain_rubric():
    Path("thin.md").write_text("Too thin.\n")
    report = trueup.record_anchors("thin.md", {"text": "Is it deep?"}, lambda case: "fail", role="control", copy=True)
    (anchor,) = report.anchors
    assert (anchor.state, anchor.role, anchor.readings[0].score) == ("pass", "negative_control", 0)
    Path("thin.md").write_bytes(b"Too thin.\r\n")
    assert trueup.verify_anchors().passed


def test_no_verdict_records_nothing():
    report = trueup.record_anchors("cases.jsonl", {"text": "Is it deep?"}, lambda case: "who knows")
    assert report.exit_code == 3 and not Path("anchors").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("anchor", "verify"), "no anchor here"),
        (("anchor", "verify", "guide.yaml"), "not an anchor"),
        ((*RECORD, "--id", "thn"), "Did you mean 'thin'"),
        ((*RECORD, "--where", "id=other"), "no case has the role"),
        ((*RECORD[:3], "--entries", "counted.csv"), "one artifact"),
    ],
)
def test_bad_input(cli, arguments, cause):
    ran = cli(*arguments)
    assert ran.code == 2 and cause in ran.err
