from pathlib import Path

import trueup


def test_files_of_one_name_in_two_folders_are_two_judges():
    for verdict in ("pass", "fail"):
        Path(f"all_{verdict}").mkdir()
        Path(f"all_{verdict}/judge.py").write_text(f"def grade(case): return {verdict!r}")
    judges = ["python:all_pass/judge.py:grade", "python:all_fail/judge.py:grade"]
    report = trueup.judge([{"output": "Hello."}], judge=judges)
    assert {row["judge"]: row["verdict"] for row in report.verdicts} == dict(zip(judges, ("pass", "fail"), strict=True))
