"""Label Studio's JSON export: annotations are labels, and predictions are verdicts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from trueup.domain.errors import InputError, listed
from trueup.domain.names import column_name
from trueup.read.cells import cell
from trueup.read.labels import consensus, contested_notes
from trueup.read.options import TableOptions
from trueup.read.tools import LABEL_STUDIO
from trueup.read.tools.export import Export, JudgedWork, Row, tabulated

_SIDES = {"left": "a", "right": "b"}


def read(document: Any, options: TableOptions) -> Export:
    asked = options.columns.get("label")
    questions = dict.fromkeys(name for task in document for given in _annotations(task) for name, _ in _answers(given))
    question = asked if asked in questions else "label" if "label" in questions else next(iter(questions), "label")
    if len(questions) > 1 and question not in (asked, "label"):
        raise InputError(
            f"the annotations answer several questions: {listed(questions)}. Choose with --map label=NAME."
        )
    column = question if question == asked else "label"
    numbered = any("id" not in map(column_name, task["data"]) for task in document)
    export = tabulated(LABEL_STUDIO, "task", document, lambda task: _task(task, question, column, numbered), numbered)
    contested = {place for place, row in export.rows if row["human_labels"] and row[column] is None}
    return replace(export, notes=contested_notes(len(contested)))


def _task(task: Row, question: str, column: str, numbered: bool) -> JudgedWork:
    # A label that was uploaded with the task is not what the annotators said.
    apart = {"label", "human_labels", "files", column, *(["id"] if numbered else [])}
    data = {f"data.{name}" if column_name(name) in apart else name: value for name, value in task["data"].items()}
    latest: dict[Any, tuple[str, bool]] = {}
    for place, annotation in enumerate(sorted(_annotations(task), key=lambda given: given.get("updated_at") or "")):
        person = annotation.get("completed_by")
        if (answer := dict(_answers(annotation)).get(question)) is not None:
            who = person.get("id", person.get("email")) if isinstance(person, dict) else person
            latest[(None, place) if who is None else who] = answer, bool(annotation.get("ground_truth"))
    votes = [answer for answer, _ in latest.values()]
    label = consensus([answer for answer, is_truth in latest.values() if is_truth] or votes)
    work = {"time": task.get("created_at")} | data | {column: label, "human_labels": votes or None}
    # Unless it was asked for them whole, the export lists predictions by their numbers.
    predictions = [given for given in task.get("predictions") or [] if isinstance(given, dict)]
    judgments = [
        {"judge": given.get("model_version"), "verdict": dict(_answers(given)).get(question)} for given in predictions
    ]
    return JudgedWork(work | ({"id": task["id"]} if numbered else {}), judgments)


def _annotations(task: Row) -> list[Row]:
    return [given for given in task.get("annotations") or [] if not given.get("was_cancelled")]


def _answers(given: Row) -> Iterator[tuple[str, str | None]]:
    """The answers that can be a label, by the name of their control. Free text and regions cannot."""
    for part in given.get("result") or []:
        value = part.get("value") or {}
        match part.get("type"):
            case _ if "start" in value or "x" in value:
                continue
            case "choices":
                answer = ", ".join(sorted(map(str, value["choices"]))) or None
            case "rating" | "number" as kind:
                answer = cell(value[kind])
            case "pairwise":
                answer = _SIDES.get(value["selected"])
            case _:
                continue
        yield column_name(part["from_name"]), answer
