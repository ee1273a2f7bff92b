"""Trials recorded as folders: `iteration-N/FIXTURE-ARM-trial-K/outputs/findings.json`."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from trueup.domain.errors import InputError, listed
from trueup.domain.table_options import TableOptions
from trueup.read.table import Table, filtered, read_table
from trueup.read.text import read_text

OLD_ARM, NEW_ARM = "old_skill", "with_skill"

_TRIAL = re.compile(r"(.+)-([^-]+)-trial-?(\d+)", re.IGNORECASE)
_ITERATION = re.compile(r"iteration-(\d+)", re.IGNORECASE)


def trial_folders(folder: Path) -> list[tuple[int, int, str, str, Path]]:
    """The iteration, trial, fixture and arm of each, in that order. `folder` is one iteration, or holds several."""
    found = []
    for home in (folder, *folder.glob("*/")):
        iteration = _ITERATION.fullmatch(home.resolve().name)
        for path in home.glob("*/") if iteration or home == folder else ():
            if named := _TRIAL.fullmatch(path.name):
                found.append((int(iteration[1]) if iteration else 1, int(named[3]), named[1], named[2], path))
    return sorted(found)


def read_iterations(folder: Path, ids: Collection[str], options: TableOptions) -> Table:
    """A verdict table with each trial's `reply`. Trials are numbered on through the iterations."""
    counted: Counter[tuple[str, str]] = Counter()
    records = []
    for iteration, _, name, arm, path in trial_folders(folder):
        fixture = _fixture_named(name, ids)
        counted[fixture, arm] += 1
        key = {"id": fixture, "variant": arm, "trial": counted[fixture, arm], "iteration": iteration}
        records.append(key | {"reply": _reply(path)})
    if not records:
        raise InputError(f"{folder}: holds no trials. Each is a folder such as iteration-1/F1-{OLD_ARM}-trial-1.")
    table = replace(read_table(records, TableOptions(), "trials"), source=str(folder), row_word="trial")
    return filtered(table, options)


def _fixture_named(name: str, ids: Collection[str]) -> str:
    """`F3` and `F3-dead-code` are one fixture."""
    alike = [known for known in ids if known.startswith(f"{name}-") or name.startswith(f"{known}-")]
    return alike[0] if name not in ids and len(alike) == 1 else name


def _reply(trial: Path) -> str | None:
    outputs = trial / "outputs" if (trial / "outputs").is_dir() else trial
    files = [*outputs.glob("findings.json")] or sorted(outputs.glob("*.json"))
    if len(files) > 1:
        raise InputError(f"{outputs}: which is the reply, of {listed(f.name for f in files)}? Name it findings.json.")
    return read_text(files[0]) if files else None
