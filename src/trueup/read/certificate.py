"""The certificate: a project's armings as a small file to commit."""

import json
from collections.abc import Iterable
from pathlib import Path

from trueup.domain.arming import Arming
from trueup.domain.errors import InputError
from trueup.read.documents import load_json
from trueup.read.text import read_text

CERTIFICATE_FILE = "trueup.certificate.json"
_SCHEMA = 1


def certificate_text(armings: Iterable[Arming]) -> str:
    records = [{"id": arming.id, **arming.model_dump(mode="json", exclude_defaults=True)} for arming in armings]
    return json.dumps({"schema": _SCHEMA, "armings": records}, indent=2, ensure_ascii=False) + "\n"


def read_certificate(path: Path) -> list[Arming]:
    document = load_json(read_text(path), str(path))
    records = document.get("armings") if isinstance(document, dict) and document.get("schema") == _SCHEMA else None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: not a certificate that this version of trueup can read")
    armings = []
    for record in records:
        written_as = record.pop("id", None)
        arming = Arming.checked(record, str(path))
        if arming.id != written_as:
            raise InputError(
                f"{path}: the record for the stage {arming.binding.stage!r} was edited after it was written. "
                "Restore the file, or delete it and run: trueup certificate"
            )
        armings.append(arming)
    return armings
