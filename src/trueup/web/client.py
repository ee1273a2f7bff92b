"""Sends work to the server at `TRUEUP_URL`. Files are read here, and only their text travels."""

import http.client
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar, Unpack
from urllib.parse import urlsplit

from trueup.domain.errors import InputError, StorageError
from trueup.domain.report import Report
from trueup.features.gate.report import AttemptsReport, GateReport
from trueup.read.options import Constants, ReadOptions, TableOptions
from trueup.read.settings import read_settings
from trueup.read.work import read_work

AnyReport = TypeVar("AnyReport", bound=Report)

_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 900
_BYTES_IN_A_BATCH = 4 * 2**20
_CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}


def gate(
    work: str | None,
    *,
    files: Sequence[str],
    rubric: Path | None,
    judge: str | None,
    constants: Constants | None = None,
    **described: object,
) -> GateReport:
    """Takes what `trueup.gate` takes."""
    if rubric or judge or constants:
        raise InputError(
            "with TRUEUP_URL the server chooses the rubric and the judge: leave out --rubric, --set and --judge"
        )
    read = read_work(files, [Path.cwd()], read_settings().root) if files else None
    output = "\n\n".join(part for part in (work, read and read.text) if part)
    report = _post("gate", {"output": output, **described}, GateReport)
    report.skipped = read.skipped if read else {}
    return report


def import_attempts(
    source: Path, *, labels: Path | None, stage: str | None, author: str | None, **reading: Unpack[ReadOptions]
) -> AttemptsReport:
    """The whole file is checked before any of it is sent."""
    # The gate has no use for polars.
    from trueup.features.gate.attempt_files import read_attempts
    from trueup.read.account import account_of

    options = TableOptions.of(labels=labels, **reading)
    read = read_attempts(source, options, stage, author)
    rows = [
        row.fields | {"id": row.id, "stage": row.stage, "rubric": row.rubric, "time": row.time, "outcome": row.label}
        for row in read.rows
    ]
    # A batch whose work is all empty must not read as one that only gives outcomes.
    rows = [{"output": None} | row for row in rows] if read.has_work else rows
    parts = [_post("attempts", {"attempts": batch}, AttemptsReport) for batch in _batches(rows)]
    return AttemptsReport(
        read=account_of(options),
        added=sum(part.added for part in parts),
        settled=sum(part.settled for part in parts),
        unchanged=sum(part.unchanged for part in parts),
        notes=[*read.notes, *dict.fromkeys(note for part in parts for note in part.notes)],
    )


def settle(attempt: str, outcome: str) -> AttemptsReport:
    return _post("outcomes", {"attempt": attempt, "outcome": outcome}, AttemptsReport)


def _batches(rows: Sequence[Mapping[str, Any]]) -> Iterator[Sequence[Mapping[str, Any]]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(json.dumps(row))
        if size >= _BYTES_IN_A_BATCH or end == len(rows):
            yield rows[start:end]
            start, size = end, 0


def _post(route: str, body: Mapping[str, object], kind: type[AnyReport]) -> AnyReport:
    """No redirect is followed, so the token goes to that server alone."""
    token = os.environ.get("TRUEUP_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError("TRUEUP_URL needs a member's token in TRUEUP_TOKEN. On the server: trueup member add NAME")
    try:
        url = urlsplit(os.environ["TRUEUP_URL"].strip())
        if not url.hostname or "@" in url.netloc or not re.fullmatch(r"[!-~]*", url.path):
            raise ValueError
        connection = _CONNECTIONS[url.scheme](url.netloc, timeout=_SECONDS_TO_CONNECT)
    except (KeyError, ValueError, http.client.InvalidURL):
        raise InputError("TRUEUP_URL is not an address such as http://127.0.0.1:8765") from None
    server = f"the server at {url.scheme}://{url.netloc}"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    payload = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        with closing(connection):
            connection.connect()
            connection.sock.settimeout(_SECONDS_TO_ANSWER)
            connection.request("POST", f"{url.path.rstrip('/')}/api/{route}", payload, headers)
            response = connection.getresponse()
            answer = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise StorageError(f"{server} did not answer: {getattr(error, 'strerror', None) or error}") from None
    try:
        if response.status == http.client.OK:
            return kind.model_validate_json(answer)
        message = json.loads(answer)["error"]
    except (ValueError, KeyError, TypeError):
        message = f"its answer ({response.status} {response.reason}) is not one of trueup's. Check TRUEUP_URL"
    raise (StorageError if response.status >= 500 else InputError)(f"{server}: {message}")
