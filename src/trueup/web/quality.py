"""The Quality page: the corpus, its scoring as it goes, the checks, and what is armed."""

from typing import TypeVar
from urllib.parse import quote

from fastapi import APIRouter, BackgroundTasks, Request, Response
from fastapi.responses import RedirectResponse

import trueup
from trueup.domain.access import Action
from trueup.domain.arming import ENOUGH_TO_ARM
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.features.calibrate import view as calibration
from trueup.features.gate.status import Overview, overview
from trueup.features.gate.view import pair_blocks
from trueup.features.runs.errors import read_ahead
from trueup.render import document_of
from trueup.web.pages import Form, page

router = APIRouter(include_in_schema=False)

Number = TypeVar("Number", int, float)


@router.get("/")
def quality(request: Request, afterwards: BackgroundTasks, corpus: str | None = None) -> Response:
    seen = overview(corpus)
    report = seen.calibration
    if run := seen.corpus.scoring_run if seen.corpus else report and report.run:
        afterwards.add_task(read_ahead, request.app.state.shelf, run)
    newest = {capture.name.casefold(): capture for capture in reversed(seen.captures)}
    return page(
        request,
        "quality.html",
        **_live(request, seen),
        results=calibration.calibration_view(seen.corpus) if seen.corpus else document_of(report) if report else [],
        pairs=[(pair, pair_blocks(pair)) for pair in trueup.status().pairs],
        # A name stands for the newest corpus that has it.
        addresses={its: its.name if newest[its.name.casefold()] == its else its.corpus for its in seen.captures},
        Action=Action,
        enough_to_arm=ENOUGH_TO_ARM,
    )


@router.get("/progress")
def progress(request: Request, corpus: str | None = None) -> Response:
    return page(request, "progress.html", **_live(request, overview(corpus)))


@router.post("/capture")
def capture(form: Form) -> Response:
    name, per_pair = form.get("name", ""), _number(form, "per_pair", int, "cases")
    trueup.capture(name, window=form.get("window"), description=form.get("description"), per_pair=per_pair)
    return RedirectResponse("/", 303)


@router.post("/scoring")
def score(request: Request, form: Form) -> Response:
    corpus, budget = form.get("corpus"), _number(form, "budget", float, "US dollars")
    request.app.state.jobs.start(lambda heard: trueup.score_corpus(corpus, budget=budget, on_progress=heard))
    return _back(form)


@router.post("/repeat")
def repeat(request: Request, form: Form) -> Response:
    run, budget = form.get("scoring_run"), _number(form, "budget", float, "US dollars")
    request.app.state.jobs.start(lambda heard: trueup.repeat(run, budget=budget, on_progress=heard))
    return _back(form)


@router.post("/disarm")
def disarm(form: Form) -> Response:
    trueup.disarm(form.get("stage"), rubric=form.get("rubric"), reason=form.get("reason"))
    return _back(form)


def _live(request: Request, seen: Overview) -> dict[str, object]:
    """The page is loaded again whenever `stamp` changes."""
    rows = [(row.scoring_run, row.repeat_run, row.status) for row in seen.corpus.runs] if seen.corpus else []
    stamp = digest(rows, len(seen.captures), seen.calibration and seen.calibration.run)
    return {"seen": seen, "stamp": stamp, "trouble": request.app.state.jobs.trouble}


def _number(form: Form, field: str, kind: type[Number], unit: str) -> Number | None:
    try:
        return kind(form[field]) if field in form else None
    except ValueError:
        raise InputError(f"{shown(form[field])} is not a number of {unit}") from None


def _back(form: Form) -> Response:
    return RedirectResponse(f"/?corpus={quote(form['corpus'])}" if "corpus" in form else "/", 303)
