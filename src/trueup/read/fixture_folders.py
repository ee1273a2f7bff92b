"""Fixtures kept as folders: `fixture.json`, `diff.patch`, `context/` and `files/`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.table_options import TableOptions, column_name
from trueup.read.cases import CaseFile, read_cases
from trueup.read.documents import load_json
from trueup.read.text import read_text
from trueup.read.work import Work, read_work, skipped_text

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
        found = {"output": diff or Work(changed).text, "context": Work(around).text}
        record |= {name: text for name, text in found.items() if text}
    if needs_work and not (record.get("output") or record.get("messages") or record.get("output_a")):
        raise InputError(f"{home}: holds nothing to judge. Add a {_DIFF}, or a files folder.")
    return record | {"id": str(record.get("id") or home.resolve().name).strip()}
