"""Anchor files, the live artifacts that they describe, and their frozen copies."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trueup.domain.anchor import Anchor, Artifact, HeldAnchor, Live, file_hash
from trueup.domain.errors import InputError
from trueup.domain.rubric import Rubric
from trueup.read.documents import YAML_ENDINGS, load_yaml
from trueup.read.options import TableOptions
from trueup.read.text import file_type, read_bytes, read_text

if TYPE_CHECKING:
    from trueup.read.table import Table

FOLDER = "anchors"
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".parquet", ".xlsx")


def is_anchor(document: Any) -> bool:
    return isinstance(document, dict) and "anchor" in document


def parse_anchor(text: str, path: Path) -> Anchor | None:
    """None for YAML of another kind."""
    document = load_yaml(text, str(path))
    if not is_anchor(document):
        return None
    return Anchor.checked({key: part for key, part in document.items() if part is not None}, str(path))


def anchor_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in YAML_ENDINGS)


def read_anchors(paths: Iterable[Path]) -> list[HeldAnchor]:
    """Each path is an anchor file, or a folder to search for them."""
    held, tables = [], _Tables()
    for given in paths:
        for path in anchor_files(given) if given.is_dir() else [given]:
            if anchor := parse_anchor(read_text(path), path):
                held.append(HeldAnchor(path, anchor, _live(anchor, path, tables)))
            elif path is given:
                raise InputError(f"{path}: not an anchor, since it has no `anchor:`")
    return held


def anchors_of(root: Path, rubric: Rubric | None) -> list[HeldAnchor]:
    if rubric is None or not (root / FOLDER).is_dir():
        return []
    # Two versions in one run are told apart by an ending on their names.
    name = rubric.name.removesuffix(f" {rubric.version[:6]}")
    return [held for held in read_anchors([root / FOLDER]) if held.anchor.rubric in (None, name)]


def with_frozen(cases: "Table", held: Sequence[HeldAnchor]) -> "Table":
    """The cases, and every frozen copy that is not among them as it stands."""
    import polars as pl

    from trueup.read.cells import ROW

    copies: dict[str, dict[str, str]] = {}
    for anchor in (its.anchor for its in held):
        live = cases.frame.filter(pl.col("id") == anchor.anchor).to_dicts()
        for reading in anchor.readings:
            if not (reading.frozen_copy and anchor.artifact):
                continue
            frozen = anchor.artifact.hash_of(reading.frozen_copy)
            if not any(anchor.artifact.hash_of(row) == frozen and row.get("role") for row in live):
                name = f"{anchor.anchor}@{frozen[:6]}"
                copies[name] = reading.frozen_copy | {"id": name} | ({"role": anchor.role} if anchor.role else {})
    if not copies:
        return cases
    added = pl.DataFrame(list(copies.values()), infer_schema_length=None).with_columns(pl.lit(0).alias(ROW))
    return cases.using(pl.concat([cases.frame, added], how="diagonal_relaxed"))


def holds_cases(path: Path) -> bool:
    return file_type(path) in _TABLES


class _Tables(dict[str, "Table"]):
    """Several anchors often come from one file of cases, which is then read once."""

    def rows(self, file: Path, artifact: Artifact) -> list[dict[str, Any]]:
        from trueup.read.cases import read_cases

        key = repr((file.resolve(), artifact.map, artifact.where, artifact.hide, artifact.usual_names))
        if key not in self:
            options = TableOptions.of(artifact.map, artifact.where, hide=artifact.hide)
            options.usual_names = artifact.usual_names
            self[key] = read_cases(file, options).cases
        frame = self[key].frame
        return frame.filter(frame["id"] == artifact.case).to_dicts()


def _live(anchor: Anchor, path: Path, tables: _Tables) -> Live:
    artifact = anchor.artifact
    if not (artifact and anchor.readings and (file := path.parent / artifact.file).is_file()):
        return "gone"
    try:
        if artifact.case is None:
            hashes = [text_hash(file)]
        else:
            hashes = [artifact.hash_of(row) for row in tables.rows(file, artifact)]
    except InputError:
        return "changed"  # It could be read when it was measured.
    return "gone" if not hashes else "unchanged" if anchor.readings[-1].artifact_hash in hashes else "changed"


def text_hash(file: Path) -> str:
    """Of the text where the file is text, so that it equals the hash of a frozen copy."""
    try:
        return file_hash(read_text(file).encode())
    except InputError:
        return file_hash(read_bytes(file))
