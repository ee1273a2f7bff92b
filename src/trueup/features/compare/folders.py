"""Fixtures and their trials, kept as folders."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.domain.errors import InputError, listed
from trueup.domain.names import column_name
from trueup.read.cases import CaseFile, read_cases
from trueup.read.documents import load_json
from trueup.read.options import TableOptions
from trueup.read.table import Table, filtered, read_table
from trueup.read.text import read_text
from trueup.read.work import WorkText, read_work, skipped_text

_CARD, _DIFF = "fixture.json", "diff.patch"


def fixture_folders(folder: Path) -> list[Path]:
    """`folder` is one fixture, holds them, or holds a `fixtures` folder that does."""
    home = folder / "fixtures" if (folder / "fixtures").is_dir() else folder
    return [path for path in (home, *sorted(home.glob("*/"))) if (path / _CARD).exists() or (path / _DIFF).exists()]


def read_fixture_folders(folder: Path, options: TableOptions, needs_work: bool) -> CaseFile:
    """The fixtures as cases, with a note of the files that were left out."""
    if not (folders := fixture_folders(folder)):
        raise InputError(f"{folder}: holds no fixture. Each is a folder with a {_CARD} and a {_DIFF}.")
    skipped: dict[str, str] = {}
    homes: dict[str, Path] = {}
    records = []
    for home in folders:
        record = _record(home, skipped, needs_work)
        if (first := homes.setdefault(record["id"], home)) != home:
            raise InputError(f"{home / _CARD}: the id {record['id']!r} is also that of {first}")
        records.append(record)
    cases = replace(read_cases(records, options).cases, source=str(folder), row_word="fixture")
    notes = [f"Left out of the fixtures: {skipped_text(skipped)}."] if skipped else []
    return CaseFile(cases, None, notes)


def _record(home: Path, skipped: dict[str, str], needs_work: bool) -> dict[str, Any]:
    card = load_json(read_text(home / _CARD), str(home / _CARD))
    if not isinstance(card, dict):
        raise InputError(f"{home / _CARD}: expected an object with an id, a role and an expected outcome")
    record = {column_name(key): value for key, value in card.items() if column_name(key) != "files"}
    if present := [part for part in (_DIFF, "context", "files") if (home / part).exists()]:
        try:
            work = read_work(present, [home], home.resolve())
        except InputError as error:
            raise InputError(f"{home}: {error}") from None
        skipped |= {f"{home.name}/{name}": reason for name, reason in work.skipped.items()}
        # Without a diff, the changed files are the work.
        changed = {name: text for name, text in work.parts.items() if name.startswith("files/")}
        diff = work.parts.pop(_DIFF, None)
        around = {name: text for name, text in work.parts.items() if diff or name not in changed}
        found = {"output": diff or WorkText(changed).text, "context": WorkText(around).text}
        record |= {name: text for name, text in found.items() if text}
    if needs_work and not (record.get("output") or record.get("messages") or record.get("output_a")):
        raise InputError(f"{home}: holds nothing to judge. Add a {_DIFF}, or a files folder.")
    return record | {"id": str(record.get("id") or home.resolve().name).strip()}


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
