"""Small corpora with known answers."""

import csv
import json
from pathlib import Path

import polars as pl

from trueup.checks.outcomes import line_up
from trueup.domain import judgment_table
from trueup.domain.corpus import Corpus
from trueup.domain.scale import Scale


def labelled(count=100, author="people"):
    """Half pass and half fail. The output says which, so that a judge can be as right as a test wants."""
    return [
        {
            "id": f"c{n}",
            "input": f"question {n}",
            "output": f"{'good' if n % 2 else 'bad'} answer {n}" + " and more" * (n % 7),
            "label": "pass" if n % 2 else "fail",
            "author": author,
        }
        for n in range(count)
    ]


def right(case):
    return "pass" if "good" in case["output"] else "fail"


def recorded(cases, trials=(1, 2), wrong=(), **columns):
    other = {"pass": "fail", "fail": "pass"}
    return [
        {"id": c["id"], "trial": t, "verdict": other[c["label"]] if c["id"] in wrong else c["label"], **columns}
        for t in trials
        for c in cases
    ]


def write(name, rows):
    path = Path(name)
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def outcomes_of(accepted, *trials, **columns):
    """From arrays of booleans, where true is pass, without files or a ledger."""

    def words(passes):
        return pl.Series(["fail", "pass"]).gather(passes.astype(int))

    ids = pl.int_range(len(accepted), eager=True).cast(pl.String)
    extra = {name: pl.Series(values).cast(pl.String) for name, values in columns.items()}
    corpus = Corpus(pl.DataFrame({"id": ids, "label": words(accepted), **extra}))
    frames = [
        pl.DataFrame({"id": ids, "judge": "judge", "trial": trial, "verdict": words(passes)})
        for trial, passes in enumerate(trials, 1)
    ]
    (outcomes,) = line_up(corpus, Scale(), judgment_table.completed(pl.concat(frames))).values()
    return outcomes
