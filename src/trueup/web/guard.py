"""What every request passes before a route sees it: where it comes from, who sends it, and how large it is."""

import secrets
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trueup.domain.access import Actor, NotSignedInError
from trueup.domain.errors import InputError, StorageError, shown
from trueup.web.refusals import refusal
from trueup.web.sessions import Session, Sessions
from trueup.workflows.project import Project
from trueup.workflows.signing_in import acting_as

LARGEST_REQUEST = 32 * 2**20
_LARGEST_FROM_A_STRANGER = 4096
_FORM = "application/x-www-form-urlencoded"
_READS = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Leaves `actor`, `session` and `form` in the request's state, and runs the route as the caller."""

    def __init__(self, app: ASGIApp, sessions: Sessions, hosts: Collection[str]) -> None:
        self._app, self._sessions, self._hosts = app, sessions, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        request.state.actor = request.state.session = None
        try:
            token, body = await self._admit(request)
        except ClientDisconnect:
            return
        except (HTTPException, InputError, StorageError) as error:
            await refusal(request, error)(scope, receive, send_guarded)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        with acting_as(token):
            await self._app(scope, receive_again, send_guarded)

    async def _admit(self, request: Request) -> tuple[str | None, bytes]:
        self._check_source(request)
        state, path = request.state, request.scope["path"]
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        token: str | None = None
        if path == "/sign-in" or path.startswith("/static/"):
            pass
        elif scheme.casefold() == "bearer":
            token, state.actor = bearer, await run_in_threadpool(member_with, bearer)
        elif session := self._sessions.find(request.cookies.get(self._sessions.cookie)):
            token, state.actor, state.session = session.token, await run_in_threadpool(_holder, session.token), session
        else:
            raise NotSignedInError("this server needs a member's token: set TRUEUP_TOKEN, or send it as a bearer token")
        body = await _body(request, LARGEST_REQUEST if state.actor else _LARGEST_FROM_A_STRANGER)
        is_form = request.headers.get("content-type", "").startswith(_FORM)
        state.form = dict(parse_qsl(body.decode(errors="replace"))) if is_form else {}
        if state.session and request.method not in _READS:
            _check_form_token(request, state.session)
        return token, body

    def _check_source(self, request: Request) -> None:
        host = request.headers.get("host", "").casefold()
        if (name := host_name(host)) not in self._hosts:
            raise HTTPException(400, f"this server does not answer to {shown(name)}. Start it with --allow-host NAME.")
        own_origins = (None, f"http://{host}", f"https://{host}")
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        follows_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        if request.headers.get("origin") not in own_origins or (from_elsewhere and not follows_link):
            raise HTTPException(403, "the request came from another site's page")


def host_name(address: str) -> str:
    """Without a scheme, a port or brackets."""
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or address
    except ValueError:
        return address


def member_with(token: str) -> Actor:
    """A workspace with no members takes anyone for its owner, so there no token may count."""
    if not (actor := _holder(token)).signed_in:
        raise NotSignedInError("this workspace has no members, so no token is valid. Add one with: trueup member add")
    return actor


def _holder(token: str | None) -> Actor:
    with acting_as(token), Project() as project:
        return project.actor


def _check_form_token(request: Request, session: Session) -> None:
    given = request.headers.get("x-form-token") or request.state.form.get("form_token", "")
    if not secrets.compare_digest(given.encode(), session.form_token.encode()):
        raise HTTPException(403, "the form is out of date. Reload the page and try again.")


async def _body(request: Request, largest: int) -> bytes:
    too_large = HTTPException(413, f"the request is larger than {largest:,} bytes")
    if int(request.headers.get("content-length", 0)) > largest:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > largest:
            raise too_large
    return bytes(body)
