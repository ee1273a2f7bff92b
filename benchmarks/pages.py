"""How long the server's pages take on a ledger of a million judgments.

    python benchmarks/pages.py [JUDGMENTS]

The ledger holds that many twice over, once in each form that it knows: as one recorded run with a case for each
verdict, and as replies that a scoring run paid for.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import polars as pl

import trueup
from trueup.domain.exchange import Reply
from trueup.ledger import replies
from trueup.web.server import Server
from trueup.workflows.project import Project

REQUESTS = 20
REPLIES_AT_ONCE = 20_000


def cases(count: int) -> pl.DataFrame:
    n = pl.int_range(count)
    good, right = n % 2 == 0, n.hash(1) % 10 > 0
    return pl.select(
        id=pl.format("case-{}", n),
        input=pl.format("What became of order {}?", n.hash(2)),
        output=pl.format(
            "A {} answer about parcel {}.",
            pl.when(good).then(pl.lit("good")).otherwise(pl.lit("bad")),
            n.hash(3) // 10 ** (n % 9).cast(pl.UInt64),
        ),
        author=pl.format("writer {}", n % 3),
        label=good,
        verdict=good == right,
        reason=pl.format('It speaks of "parcel {}".', n.hash(3)),
    )


def fill(count: int) -> tuple[str, str]:
    """Gives the recorded run and its judge."""
    Path("trueup.toml").write_text('judge = "paid"\n[judges.paid]\nspec = "python:paid:judge"\nprice = {call = 0.001}')
    Path("paid.py").write_text('def judge(case): return "pass" if "good" in case["output"] else "fail"')
    trueup.capture("sample", cases=cases(300).drop("verdict", "reason"))
    scoring = trueup.score_corpus().run
    trueup.repeat()
    reply = Reply('{"reason": "It answers the question.", "verdict": "pass"}', usd=0.001)
    with Project() as project:
        for start in range(0, count, REPLIES_AT_ONCE):
            keys = range(start, min(count, start + REPLIES_AT_ONCE))
            replies.save(
                project.ledger, [replies.row(f"{key:032x}", scoring, "paid", "default", reply) for key in keys]
            )
    report = trueup.calibrate(cases(count))
    return report.run, report.results[0].judge


def milliseconds(client: httpx2.Client, path: str) -> tuple[float, float]:
    """By the clock, and of CPU in the server and the client together, which a busy machine changes less."""
    clock, cpu = time.perf_counter(), time.process_time()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)


def main(count: int) -> None:
    run, judge = fill(count)
    errors = f"/runs/{run}/cases?judge={judge}"
    paths = ["/", "/progress", "/runs", f"/runs/{run}", errors, f"{errors}&page={count // 250}"]
    paths += [f"{errors}&label=pass&verdict=pass", "/rubrics", "/spend", "/api/corpora/latest"]
    with Server() as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        client.get(server.link())
        print(" first median slowest  median CPU (ms)")
        for path in paths:
            time.sleep(5)  # Someone reads the page before.
            (first, *later), cpu = zip(*(milliseconds(client, path) for _ in range(1 + REQUESTS)), strict=True)
            print(
                f"{first:6.0f} {statistics.median(later):6.0f} {max(later):7.0f} {statistics.median(cpu):11.0f}  {path}"
            )
    with Server() as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        client.get(server.link())
        clock, cpu = milliseconds(client, errors)
        print(f"{clock:6.0f} {cpu:26.0f}  the run's cases, opened before its report")


if __name__ == "__main__":
    os.environ.pop("TRUEUP_DB", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
