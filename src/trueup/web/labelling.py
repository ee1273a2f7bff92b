"""The labelling page, for drawn cases and for the gate's audit queue."""

import tempfile
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from trueup.domain.errors import InputError
from trueup.render.views.labelling import BADGES, advice, remarks
from trueup.web.bodies import Body
from trueup.web.labelling_choices import choices
from trueup.web.labelling_trail import trail_chart
from trueup.web.labelling_work import for_a_person, sections
from trueup.web.pages import page
from trueup.workflows.audit_queue import audit, audit_queue
from trueup.workflows.labelling.audits import next_to_audit
from trueup.workflows.labelling.desk import give_label, next_to_label, reveal_verdict, undo_label
from trueup.workflows.labelling.progress import label_progress, latest_labelling

router = APIRouter(prefix="/label", include_in_schema=False)

_AUDIT = "audit"


class About(Body):
    case: str


class Said(About):
    label: str | None
    note: str | None = None
    issues: tuple[dict[str, str], ...] = ()


@router.get("")
def start() -> Response:
    return RedirectResponse(f"/label/{latest_labelling() or _AUDIT}")


@router.get("/{queue}")
def whole_page(request: Request, queue: str) -> Response:
    """`queue` is a labelling's id, or `audit`."""
    latest = latest_labelling() if queue == _AUDIT else queue
    values = _desk(queue) | _progress(queue) | {"latest": latest, "audits": audit_queue(limit=0).waiting}
    return page(request, "label.html", **values)


@router.get("/{queue}/desk")
def desk(request: Request, queue: str, again: bool = False) -> Response:
    return page(request, "label_desk.html", **_desk(queue, again))


@router.get("/{queue}/progress")
def progress(request: Request, queue: str) -> Response:
    return page(request, "label_progress.html", **_progress(queue))


@router.post("/{queue}/label", status_code=204)
def label(queue: str, said: Said) -> None:
    if queue == _AUDIT:
        audit(said.case, said.label or "")
    else:
        give_label(said.case, said.label, note=said.note, issues=said.issues, labelling=queue)


@router.post("/{queue}/undo")
def undo(queue: str, about: About) -> dict[str, object]:
    answer = undo_label(about.case, labelling=queue)
    marked = [issue.model_dump(include={"quote", "description"}, exclude_none=True) for issue in answer.issues]
    return {"note": answer.note, "issues": marked}


@router.post("/{queue}/verdict")
def verdict(request: Request, queue: str, about: About) -> Response:
    return page(request, "label_verdict.html", case=about.case, revealed=reveal_verdict(about.case, labelling=queue))


@router.get("/{queue}/labelled.csv")
def export(queue: str) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        if not label_progress(queue, out=(file := Path(folder, "labelled.csv"))).out:
            raise InputError("no case has a label yet")
        return Response(file.read_bytes(), media_type="text/csv", headers={"Content-Disposition": "attachment"})


def _desk(queue: str, again: bool = False) -> dict[str, object]:
    desk = next_to_audit(again) if queue == _AUDIT else next_to_label(queue)
    return {
        "queue": queue,
        "auditing": queue == _AUDIT,
        "desk": desk,
        "for_a_person": for_a_person,
        "choices": choices(desk.scale),
        "sections": sections(desk.case, desk.rubric) if desk.case else [],
    }


def _progress(queue: str) -> dict[str, object]:
    if queue == _AUDIT:
        return {"report": None, "waiting": audit_queue(limit=0).waiting}
    report = label_progress(queue)
    return {
        "report": report,
        "state": BADGES[report.state],
        "advice": advice(report),
        "remarks": remarks(report),
        "chart": trail_chart(report),
    }
