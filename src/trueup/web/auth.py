"""Who may use the server: the guard on every request, sessions, and signing in."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trueup.domain.access import Actor, NotSignedInError
from trueup.domain.errors import InputError, StorageError, shown
from trueup.project.identity import acting_as
from trueup.project.project import Project
from trueup.web.pages import Form, page
from trueup.web.refusals import refusal


def _secret() -> str:
    return secrets.token_urlsafe(32)


@dataclass(frozen=True)
class Session:
    token: str | None = field(repr=False)
    """None for whoever started the server of a workspace with no members."""
    id: str = field(default_factory=_secret, repr=False)
    form_token: str = field(default_factory=_secret, repr=False)


class Sessions:
    def __init__(self) -> None:
        # Browsers share cookies between the ports of a host, so two servers need two names.
        self.cookie = f"trueup-{secrets.token_hex(4)}"
        self._open: dict[str, Session] = {}
        self._invited: dict[str, Session] = {}

    def invite(self, token: str | None) -> str:
        """A code that signs in once."""
        code = _secret()
        self._invited[code] = Session(token)
        return code

    def accept(self, code: str) -> Session | None:
        session = self._invited.pop(code, None)
        return session and self.open(session)

    def open(self, session: Session) -> Session:
        self._open[session.id] = session
        return session

    def find(self, session_id: str | None) -> Session | None:
        return self._open.get(session_id or "")

    def close(self, session: Session) -> None:
        self._open.pop(session.id, None)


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


class RequestGuard:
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


router = APIRouter(include_in_schema=False)

_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def follow_link(request: Request, code: str = "", next: str = "/") -> Response:
    sessions: Sessions = request.app.state.sessions
    if code and (session := sessions.accept(code) or sessions.find(request.cookies.get(sessions.cookie))):
        return _signed_in(request, session, next)
    problem = "That link has been used. Start the server again for a new one." if code else None
    return page(request, "sign_in.html", 401 if code else 200, next=next, problem=problem)


@router.post("/sign-in")
def give_token(request: Request, form: Form) -> Response:
    token, next = form.get("token", "").strip(), form.get("next", "/")
    try:
        member_with(token)
    except NotSignedInError:
        return page(request, "sign_in.html", 401, next=next, problem="No member of this workspace holds that token.")
    return _signed_in(request, request.app.state.sessions.open(Session(token)), next)


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    if session := request.state.session:
        request.app.state.sessions.close(session)
    return RedirectResponse("/sign-in", 303)


def _signed_in(request: Request, session: Session, next: str) -> Response:
    response = RedirectResponse(next if _OWN_PAGE.fullmatch(next) else "/", 303)
    over_tls = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(request.app.state.sessions.cookie, session.id, httponly=True, samesite="lax", secure=over_tls)
    return response
