"""The labellers' agreement with each other, in calibrate's report."""

import numpy as np
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from support.corpora import labelled, recorded

import trueup

VOTES = np.random.default_rng(0).random((60, 3)) < np.tile([[0.15], [0.9]], (30, 1))


def report(spell):
    cases = [case | {"human_labels": spell(votes)} for case, votes in zip(labelled(60), VOTES.tolist(), strict=True)]
    return trueup.calibrate(cases, verdicts=recorded(cases))


def words(votes, yes="pass", no="fail"):
    return [yes if vote else no for vote in votes]


@pytest.mark.parametrize(
    "spell",
    [
        words,
        lambda votes: votes,
        lambda votes: dict(zip("xyz", words(votes, "Accepted", "no"), strict=True)),
        lambda votes: "; ".join(words(votes)),
        lambda votes: str([*words(votes), None]),
        lambda votes: words(votes, "Correct", "Incorrect"),
    ],
)
def test_it_is_fleiss_kappa_however_the_labels_are_written(spell):
    labellers = report(spell).results[0].labellers
    assert labellers.kappa == pytest.approx(fleiss_kappa(aggregate_raters(VOTES)[0]))
    assert (labellers.cases, labellers.labels_a_case) == (60, 3)
    assert labellers.low < labellers.kappa - 0.1 < labellers.kappa + 0.1 < labellers.high


def test_a_tie_breaker_does_not_count_as_agreement():
    labellers = report(lambda votes: words(votes[:2] if votes[0] == votes[1] else votes)).results[0].labellers
    assert labellers.agreement == pytest.approx(np.mean(VOTES[:, 0] == VOTES[:, 1]))


def test_the_report_shows_the_ceiling_and_names_a_stray_label():
    text = trueup.format_report(report(lambda votes: [*words(votes), "Unsure"]), "markdown")
    assert "ceiling for any judge" in text
    assert "'Unsure'" in text
    assert report(lambda votes: words(votes[:1])).results[0].labellers is None


def test_the_published_figure(data):
    where = {"judge": "gpt-4o", "variant": "full"}
    (result,) = trueup.calibrate(data / "saq/items.jsonl", verdicts=data / "saq/verdicts.csv.gz", where=where).results
    assert result.labellers.kappa == pytest.approx(0.8815, abs=0.0001)
