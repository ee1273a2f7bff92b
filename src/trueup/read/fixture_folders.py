"""Fixtures kept as folders: `fixture.json`, `diff.patch`, `context/` and `files/`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.domain.errors import InputError, listed
from trueup.domain.table_options import TableOptions, column_name
from trueup.read.cases import CaseFile, read_cases
from trueup.read.documents import load_json
from trueup.read.text import read_text

_CARD, _DIFF = "fixture.json", "diff.patch"


def fixture_folders(folder: Path) -> list[Path]:
    """`folder` is one fixture, holds them, or holds a `fixtures` folder that does."""
    home = folder / "fixtures" if (folder / "fixtures").is_dir() else folder
    return [path for path in (home, *sorted(home.glob("*/"))) if (path / _CARD).exists() or (path / _DIFF).exists()]


def read_fixture_folders(folder: Path, options: TableOptions) -> CaseFile:
    """The fixtures as cases, with a note of the files that were left out."""
    if not (folders := fixture_folders(folder)):
        raise InputError(f"{folder}: holds no fixture. Each is a folder with a {_CARD} and a {_DIFF}.")
    skipped: list[Path] = []
    homes: dict[str, Path] = {}
    records = []
    for home in folders:
        record = _record(home, skipped)
        if (first := homes.setdefault(record["id"], home)) != home:
            raise InputError(f"{home / _CARD}: the id {record['id']!r} is also that of {first}")
        records.append(record)
    cases = replace(read_cases(records, options).cases, source=str(folder), row_word="fixture")
    notes = [f"Left out as not text, or as links out of their fixture: {listed(skipped)}."] if skipped else []
    return CaseFile(cases, None, notes)


def _record(home: Path, skipped: list[Path]) -> dict[str, Any]:
    card = load_json(read_text(home / _CARD), str(home / _CARD))
    if not isinstance(card, dict):
        raise InputError(f"{home / _CARD}: expected an object with an id, a role and an expected outcome")
    record = {column_name(key): value for key, value in card.items() if column_name(key) != "files"}
    context, files = (_joined(home, sorted((home / part).rglob("*")), skipped) for part in ("context", "files"))
    if (home / _DIFF).exists():
        if not _inside(home / _DIFF, home):
            raise InputError(f"{home / _DIFF}: links to a file outside its fixture")
        record["output"], context = read_text(home / _DIFF), [*context, *files]
    elif files:
        record["output"] = "\n".join(files)
    record["context"] = "\n".join(context) or record.get("context")
    return record | {"id": str(record.get("id") or home.resolve().name).strip()}


def _joined(home: Path, paths: list[Path], skipped: list[Path]) -> list[str]:
    """Each file's text under its name."""
    texts = []
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            continue
        try:
            text = read_text(path) if _inside(path, home) and path.is_file() else None
        except InputError:
            text = None
        if text is None or "\0" in text:
            skipped.append(path)
        else:
            texts.append(f"==> {path.relative_to(home).as_posix()} <==\n{text}")
    return texts


def _inside(path: Path, home: Path) -> bool:
    return path.resolve().is_relative_to(home.resolve())
