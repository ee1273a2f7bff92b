"""What a provider's error means: ask again, stop the run, or give up on this one case."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from trueup.backends.base import FatalError, TransientError
from trueup.backends.hosted.endpoint import Endpoint
from trueup.domain.exchange import Finish, Reply
from trueup.domain.settings import JudgeSettings


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Only codes count on a 429: Gemini words a passing rate limit as "you exceeded your current quota".
_NO_MONEY_CODE = _words(r"insufficient_quota|credit_balance|spend_limit|usage_limit_exceeded|billing_")
_NO_MONEY = _words(r"credit balance|spend(ing)? limit|usage limits?")
_TOO_LONG = _words(
    r"context_length_exceeded|exceed_context_size|string_above_max_length|(prompt|input) is too long"
    r"|maximum (context|model|prompt) length|exceeds? (the )?(\w+ ){0,2}context|context (length|window|size)"
    r"|input token count.{0,40}exceeds|reduce the length of the messages"
)
_WINDOW = _words(r"maximum context length is (\d+)")
_OVER_ALLOWANCE = _words(r"request too large.{0,200}per min")
_FILTERED = _words(r"content[_ ](filter|policy)|invalid_prompt|moderation|flagged|guardrail")
_WRONG_KEY = _words(r"(invalid|incorrect|missing)[ _](x-)?api[ _-]key|api key (not valid|expired)")
_NO_MODEL = _words(
    r"model_not_found|model_decommissioned|DeploymentNotFound|(invalid|unknown|no such|not a valid) model"
    r"|model\b.{0,120}(not found|not exist)|not a chat model"
)
_SCHEMA_ADVICE = "Choose a model with structured output, or give the rubric its own reply format with `parse`."
_PARAMETER_ADVICE = (
    (_words(r"temperature"), "Remove or change the judge's temperature."),
    (_words(r"effort"), "Remove or change the judge's reasoning_effort."),
    (_words(r"response_format|json_schema|output_config|structured output"), _SCHEMA_ADVICE),
    (_words(r"max_(completion_)?tokens"), "Change the judge's max_tokens."),
    (_words(r"unsupported_(parameter|value)|anthropic-version"), "Check the judge's model and settings."),
)
_STATUS_OF_TYPE = {"authentication_error": 401, "rate_limit_error": 429, "overloaded_error": 529}
# The provider turned these away before any work.
_UNBILLED = (402, 409, 425, 429, 503, 529)
_LONGEST_MESSAGE = 400


@dataclass(frozen=True)
class Fault:
    status: int
    message: str
    codes: str = ""
    """The error's type, code and parameter, however the provider files them."""
    headers: Mapping[str, str] = field(default_factory=dict)
    in_success: bool = False
    """It came inside a 200, so the work had begun."""
    is_page: bool = False
    """It is not JSON, so something in front of the provider sent it."""

    @property
    def said(self) -> str:
        return f"{self.codes} {self.message}"


def decoded(content: bytes) -> Any:
    """The body as JSON, or as text when it is not."""
    text = content.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def read_fault(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Fault:
    if isinstance(body, list) and body:
        body = body[0]
    error = (body.get("error") or body) if isinstance(body, dict) else body
    codes = ""
    in_success = status < 300
    if in_success:
        status = 502
    if isinstance(error, dict):
        details = error.get("details")
        named = [error.get(name) for name in ("type", "code", "param")]
        named.append(details.get("error_code") if isinstance(details, dict) else None)
        codes = " ".join(name for name in named if isinstance(name, str))
        if in_success:
            code = str(error.get("code"))
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else status
            status = _STATUS_OF_TYPE.get(str(error.get("type")), status)
        error = error.get("message") or error.get("detail") or error
    is_page = isinstance(body, str)
    message = error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
    if is_page and (title := re.search(r"<title>([^<]*)", message, re.IGNORECASE)):
        message = title[1]
    return Fault(status, message, codes, headers or {}, in_success, is_page)


def settle(fault: Fault, endpoint: Endpoint, judge: JudgeSettings, *, proven: bool) -> Reply:
    """The reply for a fault that concerns one case. Any other is raised.

    `proven` says that this judge's settings have already brought a reply, which points to the case.
    """
    words = " ".join(endpoint.error_without_secrets(fault.message).split())[:_LONGEST_MESSAGE]
    told = f"{endpoint.url} answered {'with an error' if fault.in_success else fault.status}"
    told += f": {words}" if words else ""
    wait = retry_after(fault.headers)
    should_retry = fault.headers.get("x-should-retry")

    if _out_of_money(fault, wait):
        raise FatalError(f"{told}\nAdd credit or raise the account's spending limit.")
    if should_retry != "true" and (finish := about_the_case(fault)):
        window = _WINDOW.search(fault.message)
        if window and int(window[1]) <= judge.max_tokens:
            raise FatalError(f"{told}\nSet the judge's max_tokens well below {window[1]}: no case fits.")
        return Reply(told, finish)
    passing = fault.status in (402, 408, 409, 425, 429) or fault.status >= 500
    if should_retry == "true" or (passing and should_retry != "false"):
        billed = fault.in_success or (passing and fault.status not in _UNBILLED)
        raise TransientError(told, retry_after=wait, throttled=fault.status in (429, 529), billed=billed)
    if not passing and (advice := _advice(fault, endpoint, judge, proven)):
        raise FatalError(f"{told}\n{advice}")
    return Reply(told, "error")


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) / per_second
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    try:
        date = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _out_of_money(fault: Fault, wait: float | None) -> bool:
    return bool(
        _NO_MONEY_CODE.search(fault.codes)
        or (fault.status == 402 and wait is None)
        or (fault.status in (400, 403) and _NO_MONEY.search(fault.message))
    )


def about_the_case(fault: Fault) -> Finish | None:
    """How this case's reply ends, when the fault says that the case itself is the cause."""
    if _OVER_ALLOWANCE.search(fault.message):
        return "error"  # Waiting cannot help, but a higher rate limit can, so it must not be kept.
    if fault.status == 413:
        return "too_long"
    # Not a 500: llama.cpp's "context size has been exceeded" means that other calls filled it.
    if fault.in_success or fault.status in (400, 403, 422):
        if "output limit was reached" in fault.message:
            return "length"
        if _TOO_LONG.search(fault.said):
            return "too_long"
        if fault.status < 500 and not fault.is_page and _FILTERED.search(fault.said):
            return "refused"
    return None


def _advice(fault: Fault, endpoint: Endpoint, judge: JudgeSettings, proven: bool) -> str | None:
    """What the user must do, when no case could succeed."""
    if fault.status == 403 and fault.is_page and proven:
        return None  # A firewall that dislikes this case's text.
    if fault.status in (401, 403) or _WRONG_KEY.search(fault.said):
        return endpoint.key_advice
    if _NO_MODEL.search(fault.said):
        return f"Check the model's name, {judge.target!r}, and that this account or server has it."
    if fault.status < 400 or fault.status in (404, 405, 407, 410):
        return f"Check the model's name, {judge.target!r}, and the address in {endpoint.setting}."
    # A message may quote the case, so once the settings have worked only the error's codes count.
    said = fault.codes if proven else fault.said
    return next((advice for pattern, advice in _PARAMETER_ADVICE if pattern.search(said)), None)
