import pytest
from support.browser import browser, page, server  # noqa: F401
from support.corpora import labelled, recorded, write

import trueup


@pytest.fixture
def unlabelled():
    """Writes bare cases and two judges' verdicts, and returns the true labels. `strict` errs on every 16th."""

    def make(count=200, **columns):
        cases = labelled(count)
        wrong = {case["id"] for case in cases[::16]}
        write("cases.jsonl", [{**case, "label": None, **columns} for case in cases])
        reason = {"reason": "a reason of the judge's"}
        write(
            "verdicts.csv",
            recorded(cases, wrong=wrong, judge="strict", **reason) + recorded(cases, judge="other", **reason),
        )
        return {case["id"]: case["label"] for case in cases}

    return make


@pytest.fixture
def answer():
    """Labels the next cases from `truth`, as a script standing in for a person, and returns their ids."""

    def give(truth, count):
        given = []
        while len(given) < count and (case := trueup.next_to_label().case):
            trueup.give_label(case.id, truth[case.id])
            given.append(case.id)
        return given

    return give
