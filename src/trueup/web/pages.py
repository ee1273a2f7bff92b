"""Fills a page's template."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from trueup.render.html import environment

MENU = {"/": "Quality", "/label": "Label", "/runs": "Runs", "/rubrics": "Rubrics", "/spend": "Spend", "/api": "API"}

_templates = environment("trueup.web")


def compile_templates() -> None:
    """Spares the first visitor the wait."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    session = request.state.session
    shared = {
        "menu": MENU,
        "path": request.scope["path"],
        "actor": request.state.actor,
        "form_token": session.form_token if session else "",
    }
    return HTMLResponse(_templates.get_template(template).render(shared | values), status)


def _form(request: Request) -> dict[str, str]:
    fields: dict[str, str] = request.state.form
    return fields


Form = Annotated[dict[str, str], Depends(_form)]
"""The fields of a posted form. Empty ones are left out."""
