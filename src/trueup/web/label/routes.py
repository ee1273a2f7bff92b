"""The labelling page, for drawn cases and for the gate's audit queue."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from trueup.domain.errors import InputError
from trueup.domain.scale import Scale
from trueup.features.gate.audit import audit, audit_queue
from trueup.features.label.progress import label_progress, latest_labelling
from trueup.features.label.queue import give_label, next_to_audit, next_to_label, reveal_verdict, undo_label
from trueup.features.label.report import LabellingReport
from trueup.features.label.view import BADGES, advice, remarks
from trueup.web.bodies import Body
from trueup.web.label.work import for_a_person, sections
from trueup.web.pages import page

_DIGITS = "1234567890"


class LabelChoice(NamedTuple):
    key: str
    label: str


def choices(scale: Scale) -> list[LabelChoice]:
    """Empty where there are too many for a key each: the label is then typed."""
    if scale.kind in ("binary", "pairwise"):
        return [LabelChoice(label[0], label) for label in scale.classes]
    if scale.kind == "classes":
        return list(map(LabelChoice, _DIGITS, scale.classes)) if len(scale.classes) <= len(_DIGITS) else []
    # A score's key is its own digit, since any other would be misread.
    keys = ["0" if label == "10" else label for label in scale.classes]
    return list(map(LabelChoice, keys, scale.classes)) if len(set(keys) & set(_DIGITS)) == len(keys) else []


_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 296, 6, 104


@dataclass(frozen=True)
class Trail:
    band: str
    line: str
    marks: list[tuple[str, float, float]]
    """Each level line's class, value and height."""
    first: int
    last: int


def trail_chart(report: LabellingReport) -> Trail | None:
    if len(looks := report.trail) < 2:
        return None
    kappa, first, last = report.checks["kappa"], looks[0].labels, looks[-1].labels
    levels = {"grid": 1.0, "target": kappa.bar, "floor": kappa.floor}
    marks = {name: value for name, value in levels.items() if value is not None}
    lowest = min(*marks.values(), *(look.low for look in looks)) - 0.05

    def height(value: float) -> float:
        return round(_TOP + (1 - value) / (1 - lowest) * (_BOTTOM - _TOP), 1)

    def points(end: str) -> list[str]:
        across = (_RIGHT - _LEFT) / (last - first)
        return [f"{_LEFT + (look.labels - first) * across:.1f},{height(getattr(look, end))}" for look in looks]

    return Trail(
        band=" ".join([*points("high"), *reversed(points("low"))]),
        line=" ".join(points("value")),
        marks=[(name, value, height(value)) for name, value in marks.items()],
        first=first,
        last=last,
    )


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
