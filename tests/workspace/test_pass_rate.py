from pathlib import Path

import numpy as np
import pytest
from support.armed_project import arm, calls, start_project
from support.corpora import labelled, right, write

import trueup
from trueup.stats.design import Design
from trueup.stats.prediction_powered import Sample, corrected_mean, reliance, unmixed_mean


def work(random, n, rate=0.8, false_fails=0.05, misses=0.3):
    good = random.random(n) < rate
    return good * 1.0, np.where(good, random.random(n) >= false_fails, random.random(n) < misses) * 1.0


def plain(values):
    return Sample(values, Design.simple(len(values)))


def tuned(labels, sample, population, nested=False):
    return corrected_mean(labels, sample, population, reliance(labels, sample, population, nested))


def rows(labels, verdicts, prefix="c", **columns):
    words = {1: "pass", 0: "fail", None: None}
    return [
        {"id": f"{prefix}{n}", "label": words[label], "verdict": words[verdict]} | {k: v[n] for k, v in columns.items()}
        for n, (label, verdict) in enumerate(zip(labels, verdicts, strict=True))
    ]


def without(rows, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in rows]


def rate_of(*arguments, **options):
    return trueup.pass_rate(*arguments, **options).results[0].pass_rate


def test_it_agrees_with_ppi_python():
    ppi = pytest.importorskip("ppi_py")
    random = np.random.default_rng(0)
    (y, f), (_, rest) = work(random, 1000), work(random, 5000)
    w, w_rest = random.uniform(0.5, 3, 1000), random.uniform(0.5, 3, 5000)
    for lean in (0.0, 0.6, 1.0):
        ours = corrected_mean(y, Sample(f, Design(w)), Sample(rest, Design(w_rest)), lean)
        theirs = ppi.ppi_mean_pointestimate(y, f, rest, lam=lean, w=w, w_unlabeled=w_rest)
        assert ours.value == pytest.approx(theirs.item())
    one_file = rate_of(rows([*y, *[None] * 5000], [*f, *rest]))
    two_files = rate_of(rows([None] * 5000, rest), labelled=rows(y, f))
    for ours in (one_file, two_files):
        assert ours.value == pytest.approx(ppi.ppi_mean_pointestimate(y, f, rest).item(), abs=0.001)
        assert (ours.low, ours.high) == pytest.approx(np.ravel(ppi.ppi_mean_ci(y, f, rest, alpha=0.1)), abs=0.003)


def at_random(n, rate, false_fails, misses):
    def draw(random):
        y, f = work(random, n + 1000, rate, false_fails, misses)
        return tuned(y[:n], plain(f[:n]), plain(f), nested=True), rate

    return draw


def favouring_fails(random):
    y, f = work(random, 2000)
    chance = np.where(f == 1, 0.03, 0.2)
    drawn = random.random(2000) < chance
    return tuned(y[drawn], Sample(f[drawn], Design(1 / chance[drawn])), plain(f), nested=True), 0.8


def in_groups(random):
    """Both the work's quality and the judge's errors come by the group."""
    group = np.repeat(np.arange(200), 6)
    y, f = work(random, 1200, random.beta(2.1, 0.9, 200)[group], random.beta(0.1, 0.9, 200)[group])
    everything = Sample(f, Design(np.ones(1200), group))
    return tuned(y[group < 25], everything[group < 25], everything, nested=True), 0.7


def balanced(random):
    y, f = work(random, 100, np.arange(100) % 2)
    return unmixed_mean(y, plain(f), plain(work(random, 1000)[1])), 0.8


DESIGNS = {
    "30 labels": at_random(30, 0.8, 0.03, 0.12),
    "a poor judge": at_random(100, 0.5, 0.2, 0.3),
    "rare failures": at_random(100, 0.97, 0.01, 0.3),
    "weights": favouring_fails,
    "groups": in_groups,
    "by label": balanced,
}


def coverage(draw, trials):
    random = np.random.default_rng(5)
    found = [(*estimate.bounds(), truth) for estimate, truth in (draw(random) for _ in range(trials))]
    return np.mean([low <= truth <= high for low, high, truth in found]), np.mean(
        [high - low for low, high, _ in found]
    )


@pytest.mark.parametrize("design", DESIGNS)
def test_the_interval_covers_the_truth(design):
    covered, width = coverage(DESIGNS[design], 100 if design == "by label" else 300)
    assert covered >= 0.9 and width < 0.3


def test_weights_on_the_labelled_rows_undo_a_sample_that_favours_fails():
    verdicts = [0] * 200 + [1] * 800
    labels = [1] * 25 + [0] * 75 + [None] * 100 + [1] * 36 + [0] * 4 + [None] * 760
    weights = [2] * 100 + [None] * 100 + [20] * 40 + [None] * 760
    table = rows(labels, verdicts, weight=weights)
    truth = 0.2 * 0.25 + 0.8 * 0.9
    assert rate_of(table).value == pytest.approx(truth)
    apart = without([row for row in table if row["label"]], "verdict")
    assert rate_of(without(table, "label", "weight"), labelled=apart).value == pytest.approx(truth)
    evenly = [row | {"weight": 3} for row in without(table, "label")]
    assert rate_of(evenly, labelled=apart).value == pytest.approx(truth)
    (result,) = trueup.pass_rate(without(table, "weight")).results
    assert result.pass_rate is None and "no random sample" in result.next


def test_groups_widen_the_interval():
    y, f = (np.repeat(values, 5) for values in work(np.random.default_rng(1), 200))
    table = rows([*y[:200], *[None] * 800], f, group=np.repeat(range(200), 5).tolist())
    grouped, single = rate_of(table), rate_of(without(table, "group"))
    assert grouped.high - grouped.low > 1.8 * (single.high - single.low)


def test_a_balanced_sample_gives_no_figure_until_it_is_called_one(cli):
    write("labelled.csv", rows([1] * 100 + [0] * 100, [1] * 90 + [0] * 10 + [1] * 20 + [0] * 80))
    write("work.csv", without(rows([None] * 1000, [1] * 830 + [0] * 170), "label"))
    command = "pass-rate", "work.csv", "--labelled", "labelled.csv", "--json"
    refused = cli(*command)
    assert (refused.code, refused.json["results"][0]["pass_rate"]) == (3, None)
    assert cli(*command, "--by-label").json["results"][0]["pass_rate"]["value"] == pytest.approx(0.9)


def test_cases_without_a_verdict_still_count():
    """The judge gives up on half of the bad work."""
    labels, verdicts = [1, 1, 0, 0] * 10, [1, 1, 0, None] * 100
    (result,) = trueup.pass_rate(rows(labels + [None] * 360, verdicts)).results
    assert (result.pass_rate.value, result.no_verdict) == (pytest.approx(0.5), 100)


def test_a_live_judge_reuses_the_replies_of_a_scored_corpus():
    start_project()
    trueup.capture("first", cases=labelled(100))
    trueup.score_corpus()
    new = [{"output": f"{'good' if n % 5 < 3 else 'bad'} answer {n} again"} for n in range(50)]
    report = trueup.pass_rate(new, corpus="first", by_label=True)
    assert (report.results[0].pass_rate.value, len(calls())) == (pytest.approx(0.6), 150)
    assert rate_of(new, judge=right, labelled=labelled(20)).n == 20
    stopped = trueup.pass_rate(labelled(200), budget=0.05)
    assert (stopped.exit_code, stopped.results) == (4, [])


def test_without_a_file_it_is_the_work_that_the_gate_decided():
    arm("[audit]\npasses = 1\nfails = 1\n")
    outputs = ["good answer {}", "good answer {}", "bad answer {}", "good answer {} tricky"] * 4
    attempts = [trueup.gate(output.format(n)).attempt for n, output in enumerate(outputs)]
    for attempt, output in zip(attempts[:12], outputs, strict=False):
        trueup.audit(attempt, "accepted" if "good" in output else "reworked")
    (result,) = trueup.pass_rate().results
    assert (result.judge_rate.value, result.judge_rate.n, result.pass_rate.value) == (0.5, 16, pytest.approx(0.75))


def test_too_few_labels_give_no_figure(cli):
    ran = cli("pass-rate", write("work.csv", rows([1] * 4 + [None] * 20, [1] * 24)))
    assert (ran.code, "at least 6 more" in ran.out, "true pass rate" in ran.out) == (3, True, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no work has gone through an armed gate"),
        ("--labelled labels.csv", "name the file"),
        ("work.csv --judge paid", "no case has a label"),
        ("work.csv --labelled verdicts.csv --judge paid", "verdicts.csv: no 'label' column"),
        ("work.csv --labelled labels.csv --judge paid", "labels.csv, row 3: label 'fial'"),
        ("work.csv --labelled other.csv --verdicts verdicts.csv", "their own case 'a'"),
        ("verdicts.csv --labelled far.csv", "far.csv: it holds no verdicts"),
        ("verdicts.csv --labelled stray.csv", "stray.csv, row 3: the id 'z' is not among"),
        ("stars.csv", "needs pass and fail"),
    ],
)
def test_bad_input_costs_nothing(cli, arguments, cause):
    start_project()
    files = {
        "work": "id,output\na,x\nb,y",
        "verdicts": "id,verdict\na,pass\nb,fail",
        "labels": "id,label\na,pass\nb,fial",
        "other": "id,output,label\na,z,pass",
        "far": "id,label\nz,pass",
        "stray": "id,label\na,pass\nz,pass",
        "stars": "id,label,score\na,3,4\nb,5,5",
    }
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text)
    ran = cli("pass-rate", *arguments.split())
    assert (ran.code, cause in ran.err, calls()) == (2, True, []), ran.err


def test_recorded_scores_are_cut_where_the_rubric_says_as_in_calibrate_and_compare():
    rubric = {"criteria": [{"name": "right", "question": "Is it right?", "weight": 1}]}
    rows = [
        {"id": n, "variant": variant, "score": 9 if n % 4 else 3, "label": bool(n % 4)}
        for variant in ("old", "new")
        for n in range(40)
    ]
    assert trueup.calibrate(rows, rubric).results[0].figures["agreement"] == 1
    assert trueup.pass_rate(rows, rubric).results[0].judge_rate.value == 0.75
    assert trueup.compare(verdicts=rows, rubric=rubric, old="old", new="new").labelled.kappa.new == 1


def test_by_label_is_not_made_certain_by_a_rate_that_no_mix_explains():
    sample = rows([1] * 100 + [0] * 100, [1] * 80 + [0] * 20 + [1] * 20 + [0] * 80)

    def rate(passed):
        verdicts = [1] * passed + [0] * (1000 - passed)
        return rate_of(without(rows([None] * 1000, verdicts, "w"), "label"), labelled=sample, by_label=True)

    assert rate(990) is None and rate(10) is None
    assert rate(880).value == 1 and rate(880).low == pytest.approx(rate(800).low, abs=0.01)
    assert rate(120).value == 0 and rate(120).high == pytest.approx(rate(200).high, abs=0.01)
