"""Turns a fault into one clear answer: a page for a browser, and JSON for everyone else."""

from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from trueup.domain.access import NotAllowedError, NotSignedInError
from trueup.domain.errors import InputError, StorageError, UnopenedLedgerError
from trueup.render.blocks import printable
from trueup.web.pages import page

_STATUSES = {NotSignedInError: 401, NotAllowedError: 403, UnopenedLedgerError: 503, InputError: 400, StorageError: 503}
REFUSED = (*_STATUSES, HTTPException, RequestValidationError)


def refusal(request: Request, error: Exception) -> Response:
    status, message = _explained(error)
    if request.scope["path"].startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
        return JSONResponse({"error": printable(message)}, status, challenge)
    if status == HTTPStatus.UNAUTHORIZED:
        asked_for = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return page(request, "sign_in.html", status, next=asked_for)
    return page(request, "refusal.html", status, title=HTTPStatus(status).phrase, message=message)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = "" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:]))
        return 400, f"{place or 'the body'}: {first['msg'].removeprefix('Value error, ')}"
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error)
