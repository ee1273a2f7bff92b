"""The output and error files of an OpenAI batch. Each line holds a reply, which is read as a live one would be."""

from dataclasses import replace
from typing import Any

from trueup.domain.errors import InputError
from trueup.read.options import TableOptions
from trueup.read.tools.export import Export, JudgedWork, Row, content_text, tabulated

_UNFINISHED = {"length": "cut_off", "max_output_tokens": "cut_off", "content_filter": "refused"}


def read(document: Any, options: TableOptions) -> Export:
    if "url" in document[0]:
        raise InputError("these are the requests of an OpenAI batch. Give the batch's output file.")
    export = tabulated("OpenAI batch", "line", document, _line)
    # A request that failed and was sent again in a later batch is one judgment.
    answered = {row["id"] for _, row in export.rows if row["cause"] != "error"}
    rows = [(place, row) for place, row in export.rows if row["cause"] != "error" or row["id"] not in answered]
    return replace(export, rows=rows)


def _line(line: Row) -> JudgedWork:
    response = line.get("response") or {}
    body = response.get("body") or {}
    if (error := line.get("error") or body.get("error")) or str(response.get("status_code")) != "200":
        text, cause = error.get("message") if isinstance(error, dict) else error, "error"
    else:
        text, refusal, finish = _chat(body) if "choices" in body else _response(body)
        text, cause = (refusal, "refused") if refusal else (text, _UNFINISHED.get(finish or "", ""))
    answer = {"reply": None, "cause": cause, "reason": text} if cause else {"reply": text, "cause": None}
    work = {"id": line["custom_id"], "time": body.get("created") or body.get("created_at")}
    return JudgedWork(work, [{"judge": body.get("model")} | answer])


def _chat(body: Row) -> tuple[str, str | None, str | None]:
    """The text, the refusal and the reason for stopping."""
    choice = body["choices"][0]
    message = choice["message"]
    calls = [call["function"]["arguments"] for call in message.get("tool_calls") or []]
    return (
        "\n".join([content_text(message.get("content")), *calls]).strip(),
        message.get("refusal"),
        choice["finish_reason"],
    )


def _response(body: Row) -> tuple[str, str | None, str | None]:
    parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
    calls = [item["arguments"] for item in body["output"] if item["type"] == "function_call"]
    refusal = next((part["refusal"] for part in parts if part["type"] == "refusal"), None)
    return (
        "\n".join([content_text(parts), *calls]).strip(),
        refusal,
        (body.get("incomplete_details") or {}).get("reason"),
    )
