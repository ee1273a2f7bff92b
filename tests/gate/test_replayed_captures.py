"""Real judges' recorded verdicts, through capture, scoring and the repeat."""

import polars as pl

import trueup

CAPTURES = 10


def measure(folder, monkeypatch, items, verdicts, seed, size=100):
    """In a ledger of its own, as a team's first try."""
    folder.mkdir()
    monkeypatch.chdir(folder)
    corpus = trueup.capture("sample", cases=items, per_pair=size, seed=seed, author="students").corpus
    verdicts.write_parquet("verdicts.parquet")
    return trueup.repeat(trueup.score_corpus(corpus, judge="replay:verdicts.parquet").run)


def test_a_good_judge_passes_on_most_captures_of_100(data, workdir, monkeypatch):
    verdicts = pl.read_csv(data / "saq/verdicts.csv.gz").filter(judge="gemini-2.5-pro", variant="full")
    reports = [
        measure(workdir / str(seed), monkeypatch, data / "saq/items.jsonl", verdicts, seed) for seed in range(CAPTURES)
    ]
    passes = [
        all(report.results[0].checks[name].state == "pass" for name in ("kappa", "false_fail", "self_consistency"))
        for report in reports
    ]
    assert sum(passes) >= 0.9 * CAPTURES
    assert any(report.pairs[0].armed for report in reports)


def test_no_judge_of_realmistake_arms(data, workdir, monkeypatch):
    items = pl.read_ndjson(data / "realmistake/items.jsonl.gz").select("id", "output", "label", "author", "group")
    verdicts = pl.read_csv(data / "realmistake/verdicts.csv.gz").filter(variant="prompt1")
    for seed, (_, its) in enumerate(verdicts.group_by("judge", maintain_order=True)):
        # The recording has one trial. A faultless repeat leaves the judge only its agreement to be refused on.
        twice = pl.concat([its, its.with_columns(pl.col("trial") + 1)])
        report = measure(workdir / str(seed), monkeypatch, items, twice, seed)
        assert report.state == "fail" and not report.pairs[0].armed
