"""Puts the routes together behind the guard."""

from collections.abc import Collection

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

import trueup
from trueup.features.runs.errors import Shelf
from trueup.web import api, auth, quality, reports
from trueup.web.auth import RequestGuard, Sessions
from trueup.web.jobs import Jobs
from trueup.web.label import routes as labelling
from trueup.web.pages import compile_templates
from trueup.web.refusals import REFUSED, refusal


def create_app(sessions: Sessions, hosts: Collection[str]) -> FastAPI:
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
    app.add_middleware(RequestGuard, sessions=sessions, hosts=hosts)
    for kind in REFUSED:
        app.add_exception_handler(kind, refusal)
    for routes in (labelling, auth, quality, reports, api):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("trueup.web", "static"), ("trueup.render", "static")]))
    return app
