"""How many calls early stopping saves, and how many decisions it changes, by replaying recorded verdicts.

python benchmarks/early_stopping.py CASES VERDICTS [SEEDS]
"""

import os
import sys
import tempfile
from pathlib import Path

import polars as pl

import trueup


def replay(cases, verdicts, seeds, folder):
    """Returns the saving against two full runs, and the share of decisions that differ from a full run's."""
    calls = full_calls = changed = runs = 0
    for rows in pl.read_csv(verdicts, infer_schema=False).partition_by("judge", "variant"):
        recording = Path(folder, "recording.parquet")
        rows.write_parquet(recording)
        # A named author settles self-preference, so that a pass is among the possible decisions.
        whole = trueup.calibrate(cases, verdicts=rows.filter(pl.col("trial").is_in(["1", "2"])), author="people")
        if whole.results[0].judged < whole.results[0].cases:
            continue
        for seed in seeds:
            early = trueup.calibrate(cases, judge=f"replay:{recording}", seed=seed, author="people")
            calls += early.spend.calls + early.spend.reused
            full_calls += 2 * whole.results[0].cases
            changed += early.state != whole.state
            runs += 1
    return full_calls / calls, changed / runs


if __name__ == "__main__":
    cases, verdicts = (Path(name).resolve() for name in sys.argv[1:3])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        saving, changed = replay(cases, verdicts, range(int(sys.argv[3]) if sys.argv[3:] else 10), folder)
    print(f"{saving:.2f} times fewer calls; {changed:.1%} of decisions changed")
