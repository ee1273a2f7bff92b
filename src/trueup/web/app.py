"""Puts the routes together behind the guard."""

from collections.abc import Collection, Sequence

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

import trueup
from trueup.web import api, labelling, quality, reports, signing_in
from trueup.web.guard import Guard
from trueup.web.jobs import Jobs
from trueup.web.pages import compile_templates
from trueup.web.refusals import REFUSED, refusal
from trueup.web.sessions import Sessions
from trueup.workflows.judged_cases import Shelf

_ROUTERS = (
    labelling.router,
    signing_in.router,
    quality.router,
    reports.router,
    api.router,
)


def create_app(sessions: Sessions, hosts: Collection[str], routers: Sequence[APIRouter] = ()) -> FastAPI:
    """`routers` come before the usual ones."""
    app = FastAPI(
        title="trueup",
        version=trueup.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # The stock documentation pages load their scripts from other hosts.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    compile_templates()
    app.state.sessions, app.state.jobs, app.state.shelf = sessions, Jobs(), Shelf()
    app.add_middleware(Guard, sessions=sessions, hosts=hosts)
    for kind in REFUSED:
        app.add_exception_handler(kind, refusal)
    for router in (*routers, *_ROUTERS):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("trueup.web", "static"), ("trueup.render", "static")]))
    return app
