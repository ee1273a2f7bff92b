"""What a call used, and what can be told of its tokens without the model's tokenizer."""

import json
import re
import unicodedata
from dataclasses import dataclass

from trueup.domain.exchange import Request
from trueup.domain.settings import JudgeSettings

_BYTES_A_TOKEN = 4
# Role markers, a chat template's own preamble, and the instructions that structured output adds.
_MOST_FRAMING = 1000
_FRAMING_A_TURN = 10
# Providers cache a prefix from between 512 and 4,096 tokens, depending on the model.
_LIKELY_CACHED_FROM = 2048
_TOKENS_AN_ANSWER = 80
_TOKENS_A_FREE_REPLY = 200
_THINKING = {"none": 0, "minimal": 50, "low": 200, "medium": 600}
_DEEP_THINKING = 1500
_THINKS_UNASKED = re.compile(r"\b(o\d|gpt-[5-9]|gpt-oss|opus-[5-9]|fable|r1|reasoner|thinking)\b")

# Hardly any token spans two of these: a word, three digits, or three Chinese, Japanese or Korean signs.
_PIECE = re.compile(r"[A-Za-z\u00c0-\u1fff]+|\d{1,3}|[\u3040-\ud7ff]{1,3}")
_SMALLEST_WINDOW = 2048
_FULL_WINDOWS = {(_SMALLEST_WINDOW << doubling) - spare for doubling in range(8) for spare in (0, 1)}


@dataclass(frozen=True, slots=True)
class Usage:
    input: int
    """The whole prompt: `cached` and `written` are parts of it."""
    output: int
    cached: int = 0
    written: int = 0


def count(value: object) -> int:
    """A reported number of tokens, or 0 for whatever else stands in its place."""
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def most_usage(request: Request, judge: JudgeSettings) -> Usage:
    """No token is shorter than a byte, though a tokenizer that normalises may lengthen the text first."""
    text = request.as_one_text()
    prompt = max(_size(text), _size(unicodedata.normalize("NFKC", text)))
    return Usage(
        prompt + _schema_size(request) + _MOST_FRAMING + _FRAMING_A_TURN * len(request.earlier), judge.max_tokens
    )


def likely_usage(request: Request, judge: JudgeSettings) -> Usage:
    prefix = (_size(request.system) + _schema_size(request)) // _BYTES_A_TOKEN
    answer = _TOKENS_A_FREE_REPLY
    if request.schema:
        parts = request.schema.get("properties", {}).values()
        answer = _TOKENS_AN_ANSWER * max(1, sum(part.get("type") == "object" for part in parts))
    effort = judge.reasoning_effort or ("medium" if _THINKS_UNASKED.search(judge.target.lower()) else "none")
    return Usage(
        input=prefix + sum(_size(turn["content"]) for turn in request.turns) // _BYTES_A_TOKEN,
        output=min(judge.max_tokens, answer + _THINKING.get(effort, _DEEP_THINKING)),
        cached=prefix if prefix >= _LIKELY_CACHED_FROM else 0,
    )


def was_truncated(request: Request, reported: int) -> bool:
    """Whether the server read less than it was sent, as Ollama does without saying so."""
    text = request.as_one_text()
    likely = _size(text) // _BYTES_A_TOKEN
    if likely <= max(reported, _SMALLEST_WINDOW):
        return False
    return reported in _FULL_WINDOWS or reported < 0.9 * min(likely, len(_PIECE.findall(text)))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _schema_size(request: Request) -> int:
    return len(json.dumps(dict(request.schema))) if request.schema else 0
