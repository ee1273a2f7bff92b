"""The files of an audit: its rubric, its snapshot folder and models' responses."""

from pathlib import Path
from typing import Any

from trueup.domain.audit import Baseline, Checklist, Responses
from trueup.domain.errors import InputError
from trueup.read.documents import load_document
from trueup.read.text import read_text

BASELINE = "audit.filled.json"

# Whatever in a baseline gives its scores away, or its way to them.
_ANSWER_KEYS = frozenset(
    {"checks", "score", "scores", "total", "band", "categories", "caps", "findings", "fixes", "opportunities", "review"}
)


def read_document(path: Path) -> dict[str, Any]:
    document = load_document(read_text(path), path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected an object with named parts")
    return document


def read_checklist(path: Path) -> Checklist:
    return Checklist.checked(read_document(path), str(path))


def read_responses(path: Path) -> Responses:
    """The result of a live run holds its responses, and serves too."""
    document = read_document(path)
    if document.get("kind") == "score":
        if not document.get("responses"):
            raise InputError(f"{path}: this is a result, and holds no responses")
        document = document["responses"]
    return Responses.checked(document, str(path))


class Snapshot:
    def __init__(self, given: Path) -> None:
        self.path = given / BASELINE if given.is_dir() else given
        self._document = read_document(self.path)
        self.baseline = Baseline.checked(self._document, str(self.path))

    @property
    def rubric_version(self) -> str | None:
        run = self._document.get("run")
        return str(run["rubric_version"]) if isinstance(run, dict) and run.get("rubric_version") else None

    @property
    def evidence(self) -> dict[str, Any]:
        """What a judge may see: the sources and observations, without the baseline's answers."""
        return {key: part for key, part in self._document.items() if key.casefold() not in _ANSWER_KEYS}
