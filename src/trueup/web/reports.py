"""The pages that show reports: runs, their cases, rubrics and spend."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from fastapi.responses import HTMLResponse

import trueup
from trueup.checks.outcomes import Subject
from trueup.domain.result import CalibrationReport
from trueup.features.calibrate.view import cases_page, title
from trueup.features.runs.errors import judged_cases, read_ahead
from trueup.features.runs.history import measured_rubrics
from trueup.features.runs.view import case_blocks, run_blocks
from trueup.project.project import Project
from trueup.render import document_of
from trueup.web.pages import page

router = APIRouter(include_in_schema=False)

_RUNS_LISTED = 50


@router.get("/runs")
def runs(request: Request, most: Annotated[int, Query(ge=1, le=10**6)] = _RUNS_LISTED) -> Response:
    with Project() as project:
        listed = trueup.list_runs(most).runs if project.ledger_if_any else []
    return page(request, "runs.html", runs=listed, more=4 * most if len(listed) == most else None)


@router.get("/runs/{run}")
def run(request: Request, afterwards: BackgroundTasks, run: str) -> Response:
    report = trueup.report(run)
    if isinstance(report, CalibrationReport):
        afterwards.add_task(read_ahead, request.app.state.shelf, run)
    return page(request, "run.html", report=report, document=document_of(report))


@router.get("/runs/{run}/report.html")
def download(run: str) -> Response:
    report = trueup.report(run)
    saved_as = {"Content-Disposition": f'attachment; filename="trueup-{report.run}.html"'}
    return HTMLResponse(trueup.format_report(report, "html"), headers=saved_as)


@router.get("/runs/{run}/cases")
def cases(
    request: Request,
    run: str,
    judge: str,
    rubric: str | None = None,
    stage: str | None = None,
    label: str | None = None,
    verdict: str | None = None,
    number: Annotated[int, Query(alias="page", ge=1)] = 1,
) -> Response:
    cell = None if label is None or verdict is None else (label, verdict)
    found = judged_cases(request.app.state.shelf, run, Subject(stage, judge, rubric), cell, number)
    return page(
        request,
        "cases.html",
        found=found,
        about=title(found.result),
        all=cases_page(found.run, found.result),
        cell=cell,
        number=number,
        document=[block for case in found.cases for block in case_blocks(case)],
    )


@router.get("/rubrics")
def rubrics(request: Request, name: str | None = None) -> Response:
    known = measured_rubrics()
    shown = known.get(name or next(iter(known), ""))
    return page(request, "rubrics.html", names=list(known), history=shown, document=run_blocks(shown) if shown else [])


@router.get("/spend")
def spend(request: Request, month: str | None = None) -> Response:
    report = trueup.spend(month, every_run=False)
    return page(request, "spend.html", report=report, document=document_of(report))


@router.get("/api")
def reference(request: Request) -> Response:
    return page(request, "api.html", schema=request.app.openapi(), url=str(request.base_url).rstrip("/"))
