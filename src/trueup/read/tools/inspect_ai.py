"""Inspect AI's logs. Each scorer is a variant."""

import math
from collections.abc import Iterator
from typing import Any

from trueup.domain import transcript
from trueup.domain.scale import FAIL, PASS
from trueup.read.options import TableOptions
from trueup.read.tools.export import Export, JudgedWork, Row, content_text, own_fields, tabulated, verdict_of

# Correct, incorrect, partly correct, and no answer from the model under test.
_GRADES = {"C": (PASS, 1.0), "I": (FAIL, 0.0), "P": (FAIL, 0.5), "N": (FAIL, 0.0)}
# Older releases grade a reply that they cannot read as incorrect, and say so only here.
_UNREAD = "Grade not found in model output"
_UNSCORED = {"grader_failed": "unreadable", "scoring_failed": "error", "excluded": "not_recorded"}


def read(document: Any, options: TableOptions) -> Export:
    run = document["eval"]
    export = tabulated("Inspect AI", "sample", document.get("samples") or [], lambda sample: _sample(sample, run))
    if document.get("status") != "success":
        export.notes.append("This Inspect run did not finish, so its log may lack samples.")
    return export


def _sample(sample: Row, run: Row) -> JudgedWork | None:
    attached = sample.get("attachments") or {}

    def resolved(value: Any) -> Any:
        if isinstance(value, str):
            return attached.get(value.removeprefix("attachment://"), value) if "://" in value else value
        if isinstance(value, dict):
            return {name: resolved(part) for name, part in value.items()}
        return [resolved(part) for part in value] if isinstance(value, list) else value

    asked, answer, scores = resolved(sample["input"]), resolved(sample["output"]), resolved(sample.get("scores") or {})
    choices = answer.get("choices")
    output = answer.get("completion") or (content_text(choices[0]["message"]["content"]) if choices else "")
    if sample.get("error") and not output and not scores:
        return None
    chat = [_message(message) for message in resolved(sample.get("messages") or [])]
    work = {
        "id": sample["id"],
        "epoch": sample.get("epoch"),
        "input": asked if isinstance(asked, str) else transcript.whole(transcript.turns(list(map(_message, asked)))),
        "output": output,
        "references": sample.get("target") or None,
        "author": None if run["model"].startswith("none/") else run["model"],
        "time": sample.get("started_at") or run.get("created"),
    }
    if not chat and not isinstance(asked, str) and transcript.attachments(asked):
        chat = list(map(_message, asked))
    # Only the chat tells that `input` lacks an image.
    if sum(message["role"] == "assistant" for message in chat) > 1 or transcript.attachments(chat):
        work["messages"] = chat
    judgments = [judgment for name, score in scores.items() for judgment in _judgments(name, score, run)]
    error = sample["error"]["message"] if sample.get("error") else None
    return JudgedWork(own_fields(sample.get("metadata"), "metadata") | work, judgments, error)


def _message(message: Row) -> Row:
    calls = [{"name": call["function"], "arguments": call["arguments"]} for call in message.get("tool_calls") or []]
    content = message["content"]
    if not transcript.attachments([{"role": "user", "content": content}]):
        content = content_text(content)
    return {"role": message["role"], "content": content, "tool_calls": calls or None}


def _judgments(scorer: str, score: Row, run: Row) -> Iterator[Row]:
    reason, details, value = score.get("explanation"), score.get("metadata") or {}, score.get("value")
    cause = _UNSCORED.get(score.get("reason") or details.get("unscored_reason") or "")
    if (reason or "").startswith(_UNREAD) and not score.get("history"):  # An edit mends such a score.
        cause = "unreadable"
    parts = {f"{scorer}/{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
    for variant, part in parts.items():
        answer = {"verdict": None, "cause": cause} if cause else _answer(part)
        yield {"judge": _grader(scorer, details, run), "variant": variant, "reason": reason} | answer


def _answer(value: Any) -> Row:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return {"verdict": None, "cause": "unreadable"}
    if isinstance(value, bool):
        return {"verdict": verdict_of(value)}
    if isinstance(value, int | float):
        return {"score": value}
    verdict, score = _GRADES.get(str(value), (value, None))
    return {"verdict": verdict, "score": score}


def _grader(scorer: str, details: Row, run: Row) -> Any:
    given = next((s.get("options", {}).get("model") for s in run.get("scorers") or [] if s["name"] == scorer), None)
    model = given.get("model") if isinstance(given, dict) else given
    if isinstance(model, str):
        return model
    match details.get("grading"):
        case [*_, {"model": answering}]:
            return answering
    return None
