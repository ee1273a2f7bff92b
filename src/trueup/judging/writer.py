"""A model that writes, where a judge only decides: an executor, a reviewer or an editor."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from trueup.domain.exchange import Call, Draw, Plan, Request, Style
from trueup.judging.replies.json import documents, without_thinking
from trueup.judging.replies.object import Object

ATTEMPTS = 3
TEXT: Mapping[str, Any] = {"type": "string"}
TEXTS: Mapping[str, Any] = {"type": "array", "items": TEXT}

Value = TypeVar("Value")


@dataclass(frozen=True)
class WriterReply(Generic[Value]):
    value: Value | None
    """None when no attempt gave a usable reply."""
    fault: str = ""


@dataclass(frozen=True)
class Writer:
    name: str
    fingerprint: str
    style: Style

    def ask(
        self, role: str, request: Request, read: Callable[[Object], Value], series: str = ""
    ) -> Plan[WriterReply[Value]]:
        """Each attempt is a call with no history. `read` raises `ValueError` for a reply that will not do."""
        if self.style == "case":
            told = {"role": role, "instructions": request.system, "input": request.user, "schema": request.schema}
            request = Request(json.dumps(told, ensure_ascii=False))
        fault = ""
        for attempt in range(1, ATTEMPTS + 1):
            (reply,) = yield [Call(self.fingerprint, role, request, Draw(attempt, series))]
            found = [item for item in documents(without_thinking(reply.text)) if isinstance(item, Object)]
            if reply.finish == "length":
                fault = "the reply was cut off (raise max_tokens)"
            elif reply.finish != "stop":
                fault = f"{reply.finish}: {reply.text[:200]}"
            elif not found:
                fault = "the reply holds no JSON object"
            else:
                try:
                    return WriterReply(read(found[-1]))
                except ValueError as error:
                    fault = str(error)
        return WriterReply(None, f"{self.name} gave no usable reply as {role} in {ATTEMPTS} attempts: {fault}")


def text_at(reply: Any, key: str) -> str:
    """Empty where there is none. Half a surrogate pair, which JSON allows, could not be stored or sent on."""
    value = reply.get(key) if isinstance(reply, dict) else None
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def list_at(reply: Object, key: str) -> list[Any]:
    value = reply.get(key)
    return value if isinstance(value, list) else [value] if value else []


def texts_at(reply: Object, key: str) -> list[str]:
    texts = (item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in list_at(reply, key))
    return [text.encode(errors="replace").decode().strip() for text in texts if text.strip()]


def choice(*words: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(words)}
