"""What anchors are to be recorded of: cases from a table, or one whole file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from trueup.domain.anchor import NOTICE, Anchor, AnchorEntry, AnchorReading, Artifact
from trueup.domain.case import SHOWN
from trueup.domain.errors import InputError, shown, suggestion
from trueup.domain.role import EXPERT_REFERENCE, NEGATIVE_CONTROL, role_of
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS, PASS_FAIL_WORDS, folded, number
from trueup.features.anchor.writing import anchor_path
from trueup.read.anchors import holds_cases, parse_anchor, text_hash
from trueup.read.cases import read_cases
from trueup.read.cells import ROW
from trueup.read.options import TableOptions
from trueup.read.table import Table, read_table
from trueup.read.text import read_text

_CONTROLS = (NEGATIVE_CONTROL, EXPERT_REFERENCE)
_TRUTH = ("role", "bounds", "known_issues", "stage")


@dataclass(frozen=True)
class AnchorSubject:
    path: Path
    anchor: Anchor
    """As its file holds it, or else new and without a reading."""
    hash: str
    copy: dict[str, str]


def chosen_cases(
    source: Path, options: TableOptions, root: Path, ids: Sequence[str], role: str | None, *, as_text: bool
) -> tuple[Table, bool]:
    """Also says whether `source` is the artifact itself. It need not be text unless it is wanted `as_text`."""
    if role is not None and role_of(role) not in _CONTROLS:
        raise InputError(f"--role is {' or '.join(_CONTROLS)}")
    if not holds_cases(source):
        if ids:
            raise InputError(f"{source}: not a table of cases, so leave out --id")
        row = {"id": _relative(source, root), "output": read_text(source) if as_text else "", "role": role_of(role)}
        frame = pl.DataFrame([row], schema=dict.fromkeys(row, pl.String)).with_row_index(ROW, 1)
        return Table(frame, str(source)), True
    cases = read_cases(source, options).cases
    known = cases.frame["id"]
    for name in set(ids).difference(known):
        raise InputError(f"{source}: there is no case {shown(name)}.{suggestion(name, known.head(1000))}")
    controls = cases.converted("role", role_of, pl.String).is_in(_CONTROLS).fill_null(False)
    frame = cases.frame.filter(known.is_in(list(ids)) if ids else controls)
    if frame.is_empty():
        raise InputError(f"{source}: no case has the role {' or '.join(_CONTROLS)}. Name a case with --id.")
    return cases.using(frame.with_columns(role=pl.lit(role_of(role))) if role else frame), False


def subject_of(
    row: Mapping[str, Any], source: Path, whole: bool, rubric: Rubric | None, root: Path, options: TableOptions
) -> AnchorSubject:
    name, seen = row["id"], (*SHOWN, *(rubric.named_columns if rubric else ()))
    path = anchor_path(root, rubric.name if rubric else None, name)
    artifact = Artifact(file=_relative(source, path.parent))
    if not whole:
        found = {"case": name, "columns": tuple(dict.fromkeys(seen)), "map": options.columns, "where": options.where}
        renamed = any(table.origins.keys() - options.columns.keys() for table in options.found.tables.values())
        artifact = artifact.model_copy(
            update=found | {"hide": options.hide, "show": options.show, "usual_names": renamed}
        )
    role = role_of(row.get("role"))
    anchor = Anchor(anchor=name, role=role, rubric=rubric.name if rubric else None, notice=NOTICE, artifact=artifact)
    if path.exists():
        held = parse_anchor(read_text(path), path)
        if not (held and held.artifact and (held.anchor, held.artifact.file) == (name, artifact.file)):
            raise InputError(
                f"{path}: is not the anchor of {shown(name)} in {source}. Move it, or mend its `artifact`."
            )
        anchor, artifact = held, held.artifact
    copy = {column: row[column] for column in (*artifact.columns, *seen, *_TRUTH) if row.get(column)}
    return AnchorSubject(path, anchor, text_hash(source) if whole else artifact.hash_of(row), copy)


def read_entries(source: Path) -> AnchorReading:
    """A reading that was enumerated elsewhere: a row for each thing counted."""
    table = read_table(source, TableOptions(), "entries")
    for column in ("name", "score"):
        if column not in table:
            raise InputError(
                f"{source}: entries need the columns name and score, and may have out_of, weight, evidence"
            )
    entries = []
    for row in table.frame.iter_rows(named=True):
        given = {name: text.strip() for name in AnchorEntry.model_fields if (text := row.get(name)) and text.strip()}
        told: dict[str, object] = dict(given)
        for name in given.keys() & {"score", "out_of", "weight"}:
            told[name] = _amount(given[name])
        told["evidence"] = [given["evidence"]] if "evidence" in given else []
        entry = AnchorEntry.checked(told, f"{source}, {table.row_word} {row[ROW]}")
        if entry.score > entry.out_of:
            raise table.fault(row[ROW], f"a score of {entry.score:g} needs an `out_of` that is at least as large")
        entries.append(entry)
    if not (reading := AnchorReading(entries=tuple(entries))).denominator:
        raise InputError(f"{source}: no entry has a weight above 0")
    return reading


def _amount(text: str) -> float | str:
    if word := PASS_FAIL_WORDS.get(folded(text)):
        return float(word == PASS)
    value = number(text.removesuffix("%"))
    return text if value is None else value / 100 if text.endswith("%") else value


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
