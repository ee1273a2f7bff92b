"""Signing in from a browser: with the link that the server printed, or with a member's token."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from trueup.domain.access import NotSignedInError
from trueup.web.guard import member_with
from trueup.web.pages import Form, page
from trueup.web.sessions import Session, Sessions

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
