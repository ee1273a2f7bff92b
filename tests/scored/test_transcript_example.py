import shlex

import trueup


def test_the_lax_rubric_inflates_and_the_tight_one_flags_both_issues(cli):
    command = trueup.init(example="transcript").next
    lax, tight = cli(*shlex.split(command)[1:], "--json").json["results"]
    scores = [{case["id"]: case["scores"][0] for case in result["grading"]["cases"]} for result in (lax, tight)]
    assert (lax["status"], lax["checks"]["detection"]["value"], scores[0]["transcript"] >= 8) == (
        "uncalibrated",
        0,
        True,
    )
    assert (tight["checks"]["detection"]["value"], scores[1]["transcript"] < 7) == (1, True)
    assert [tight["checks"][name]["state"] for name in ("coverage", "controls", "inflation")] == ["pass"] * 3
