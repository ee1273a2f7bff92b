"""Suggests the `parse` setting that would read replies which gave no verdict."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trueup.domain.exchange import Reply
from trueup.domain.rubric import Parse
from trueup.domain.scale import FAIL, PASS, UNDECIDED, Scale, folded, number, number_text
from trueup.judging.replies.json import mended_documents, without_thinking
from trueup.judging.replies.json_mentions import spelled
from trueup.judging.replies.mentions import KEYS, answer_key
from trueup.judging.replies.object import REASON_KEYS, Object
from trueup.judging.replies.verdict import read_reply

_MOST_REPLIES = 50
_MOST_PLACES = 30
_MOST_DEPTH = 4
_MOST_WORDS = 6
_ANY_WORD = Scale("classes", ())
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_VALUE = r"(-?\d+(?:\.\d+)?|\w+(?:-\w+)*)"
_LABEL = re.compile(r"(?m)(?:^|(?<=[.!?] ))[#*_ -]{0,6}([^\W\d_][\w ]{0,30})(\*{0,2} ?(?::|=>|=|->)[* ]{0,4})(?=[\w-])")
_TAG = re.compile(r"<(\w{1,30})>")
_MARKERS = (
    r"\[\[([^\[\]]{1,30})\]\]",
    r"\[RESULT\] *(\w+)",
    r"\\boxed\{(\w+)\}",
    r"(?i)\b(Output \([ab]\)|(?:Assistant|Response) [AB12]) is better",
)
_LAST_RESORTS = (
    r"(\d+(?:\.\d+)?) ?(?:/|out of) ?(?:5|10|100)\b",
    r"^\W*(\w+(?:[ .-]\w+){0,2})\W*$",
    r"^\W*(\w+)\W*?\n",
    r"\n[*_ ]*(\w+)[*_.\s]*$",
)
_OUT_OF = re.compile(r"\d ?(?:/|out of) ?(5|10|100)\b")
_UNSURE = re.compile(r"unsure|uncertain|unclear|unknown|maybe|partial|partly|borderline|mixed|neutral|^p$")
_NAMES_A_VERDICT = re.compile("|".join([*KEYS, "final", "overall", "outcome", "status", "conclusion", "eval"]))
_NAMES_SOMETHING_ELSE = re.compile(
    "|".join([*REASON_KEYS, "confiden", "certain", "count", "token", "question", r"(?<![a-z])(?:id|index|step)\b"])
)
_BAD = re.compile(
    r"halluc|toxic|harm(?!less)|unsafe|error|violat|incorrect|invalid|fail|flag|wrong|bias|risk|spam|sever|contradict"
)
_NEGATION = re.compile(r"(?:not?|non|un|in|ir|dis)[ _-]?(.+)")
_GOOD_WORDS = frozenset(
    {"keep", "ok", "c", "allow", "accept", "approve", "approved", "good", "correct", "safe", "valid", "relevant"}
    | {"supported", "grounded", "faithful", "factual", "met", "success", "compliant", "acceptable", "helpful"}
)
_BAD_WORDS = frozenset({"drop", "i", "block", "reject", "deny", "bad", "poor", "remove", "revise"})
_SIDES = {"1": "a", "first": "a", "left": "a", "2": "b", "second": "b", "right": "b", "c": "tie", "equal": "tie"}
_PAIRS = (("true", "false"), ("yes", "no"), ("1", "0"), (PASS, FAIL), ("c", "i"), ("keep", "drop"))
_OTHER = {PASS: FAIL, FAIL: PASS}


@dataclass(frozen=True, slots=True)
class _Advice:
    parse: Parse
    caution: str = ""


def suggest_parse(replies: Sequence[str], scale: Scale) -> str | None:
    """Give a line of front matter under which most of these replies have a verdict, if there is one."""
    step = math.ceil(len(replies) / _MOST_REPLIES) or 1
    sample = [without_thinking(reply) for reply in replies[::step]]
    places = sorted(_places(sample), key=lambda place: not _NAMES_A_VERDICT.search(_name(place)))
    tops = Counter(top for text in sample for top in dict.fromkeys(_OUT_OF.findall(text), 1))
    stated = _common(tops, len(sample))
    ranged = replace(scale, bounds=(0, float(stated[0]))) if stated and not scale.bounds else scale
    for place in places:
        answers = _answers(sample, place)
        advice = _advice(place, answers, ranged) if 2 * len(answers) > len(sample) else None
        if advice and _reads_most(advice.parse, replies, scale):
            return _line(advice)
    return None


def _reads_most(parse: Parse, replies: Sequence[str], scale: Scale) -> bool:
    read = sum(read_reply(Reply(reply), scale, parse).verdict is not None for reply in replies)
    return 2 * read > len(replies)


def _places(sample: Sequence[str]) -> list[Parse]:
    """List the paths and patterns that might hold the answer, the commonest first."""
    paths: Counter[str] = Counter()
    patterns: Counter[str] = Counter()
    for text in sample:
        paths.update(dict.fromkeys((path for item in mended_documents(text) for path in _paths(item, "", 0)), 1))
        # A verdict tends to come last.
        labels = [f"{name}{sign}".replace("*", r"\*") + _VALUE for name, sign in reversed(_LABEL.findall(text))]
        tags = [rf"<{tag}>\s*([^<]*)</{tag}>" for tag in reversed(_TAG.findall(text))]
        patterns.update(dict.fromkeys([*labels, *tags], 1))
    places = [Parse(path=path) for path in _common(paths, len(sample))]
    places += [Parse(pattern=pattern) for pattern in _MARKERS]
    places += [Parse(pattern=pattern) for pattern in _common(patterns, len(sample))]
    places += [Parse(pattern=pattern) for pattern in _LAST_RESORTS]
    return [place for place in places if not _NAMES_SOMETHING_ELSE.search(_name(place).rpartition(".")[2])]


def _common(counts: Counter[str], replies: int) -> list[str]:
    return [name for name, count in counts.most_common(_MOST_PLACES) if 2 * count > replies]


def _paths(value: Any, path: str, depth: int) -> Iterator[str]:
    if depth > _MOST_DEPTH:
        return
    if isinstance(value, Object):
        for key, inner in value.pairs:
            if re.fullmatch(r"[\w -]+", key):
                yield from _paths(inner, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, list):
        # Of several items, the first is only one finding.
        if len(value) == 1:
            yield from _paths(value[0], f"{path}[0]", depth + 1)
    elif path and len(spelled(value)) <= 40:
        yield path


def _name(place: Parse) -> str:
    return (place.path or (place.pattern or "").removesuffix(_VALUE)).casefold()


def _answers(sample: Sequence[str], place: Parse) -> list[str]:
    """List what each reply holds at a place, in its own letter case where that can be found."""
    answers = []
    for text in sample:
        word = read_reply(Reply(text), _ANY_WORD, place).verdict
        if word and word not in UNDECIDED and len(word) <= 40 and word.isprintable():
            answers.append(word.upper() if re.search(rf"\b{re.escape(word.upper())}\b", text) else word)
    return answers


def _advice(place: Parse, answers: Sequence[str], scale: Scale) -> _Advice | None:
    words = list({folded(answer): answer for answer in answers}.values())
    values = [value for value in map(number, answers) if value is not None]
    scored = 2 * len(values) > len(answers)
    if place.pattern and place.pattern.endswith(_VALUE):
        simple = r"(\w+)" if all(re.fullmatch(r"\w+", word) for word in words) else _VALUE
        place = Parse(pattern=place.pattern.removesuffix(_VALUE) + (_NUMBER if scored else simple))
    inverted = _says_bad(_name(place).rpartition(".")[2] if place.path else _name(place))
    if scale.kind == "ordinal":
        return _Advice(place, _which_field(place)) if scored else None
    is_wide = not set(values) <= {0, 1} or (scale.bounds is not None and scale.bounds[1] > 1)
    if scale.kind == "binary" and scored and is_wide:
        return _with_threshold(place, values, scale, inverted)
    if scale.kind == "binary" and scored and not inverted and (place.pattern or answer_key(_name(place))):
        return None  # These may be the lowest marks of a range that the replies do not show.
    if all(scale.read(word) for word in words) and not inverted:
        unsure = scale.kind == "binary" and not {folded(word) for word in words} <= {PASS, FAIL}
        return _Advice(place, "check that this answer says whether the work is good" if unsure else "")
    return _with_map(place, words, scale, inverted) if len(words) <= _MOST_WORDS else None


def _which_field(place: Parse) -> str:
    whole = re.search(r"overall|final|total|^\\\[", _name(place))
    return "" if whole else "check that this is the score of the whole work"


def _says_bad(name: str) -> bool:
    return _BAD.search(name) is not None and not re.search(r"^(?:not?|non)[ _-]|[ _-]free\b", name)


def _with_threshold(place: Parse, values: Sequence[float], scale: Scale, inverted: bool) -> _Advice | None:
    if inverted:
        return None  # A threshold passes the high scores.
    top = scale.bounds[1] if scale.bounds else next((top for top in (1, 5, 10, 100) if max(values) <= top), None)
    if top is None:
        return None
    threshold = 0.7 if top == 1 else math.ceil(top * 7 / 10)
    caution = f"the threshold is a guess: set it to the lowest score out of {top:g} that passes"
    return _Advice(place.model_copy(update={"threshold": threshold}), caution)


def _with_map(place: Parse, words: Sequence[str], scale: Scale, inverted: bool) -> _Advice | None:
    if scale.kind == "binary":
        words = [word for word in words if not _UNSURE.search(folded(word))]
    meanings = {word: _meaning(word, scale, inverted) for word in words}
    unknown = [word for word, meaning in meanings.items() if meaning is None]
    if scale.kind == "binary" and len(words) == 2 and unknown:
        known = [meaning for meaning in meanings.values() if meaning]
        if known:
            meanings[unknown[0]] = _OTHER[known[0]]
        elif _NAMES_A_VERDICT.search(_name(place)):
            meanings = {words[0]: PASS, words[1]: FAIL}
    mapping = {word: meaning for word, meaning in meanings.items() if meaning}
    if not mapping:
        return None
    # A map replaces the usual words, so it must hold the answers that were read without it too.
    spellings = {folded(word) for word in mapping}
    if scale.kind != "binary":
        mapping |= {name: name for name in scale.classes if folded(name) not in spellings}
    for pair in _PAIRS:
        if scale.kind == "binary" and spellings & set(pair):
            mapping |= {word: _meaning(word, scale, inverted) or FAIL for word in pair if word not in spellings}
    caution = "the map is a guess: check which way round it goes, and that it lists every answer"
    return _Advice(place.model_copy(update={"map": mapping}), caution)


def _meaning(word: str, scale: Scale, inverted: bool) -> str | None:
    spelling = folded(word)
    if scale.kind == "pairwise":
        side = re.search(r"(?:^|[ _(])([ab12])\b", spelling)
        name = side[1] if side and ">" not in spelling and "=" not in spelling else spelling
        return scale.read(_SIDES.get(name, name))
    if scale.kind != "binary":
        alike = [name for name in scale.classes if folded(name).startswith(spelling)]
        return scale.read(word) or (alike[0] if len(alike) == 1 else None)
    if usual := scale.read(word):
        return _OTHER[usual] if inverted and spelling in ("true", "false", "yes", "no", "y", "n", "1", "0") else usual
    if spelling in _GOOD_WORDS:
        return PASS
    if spelling in _BAD_WORDS or _says_bad(spelling):
        return FAIL
    negation = _NEGATION.fullmatch(spelling)
    opposite = _meaning(negation[1], scale, False) if negation and len(negation[1]) > 2 else None
    return _OTHER[opposite] if opposite else None


def _line(advice: _Advice) -> str:
    parse = advice.parse
    settings = [f"path: {_scalar(parse.path)}" if parse.path else f"pattern: {_scalar(parse.pattern or '')}"]
    if parse.map:
        pairs = ", ".join(f"{_scalar(word)}: {_scalar(verdict)}" for word, verdict in parse.map.items())
        settings.append(f"map: {{{pairs}}}")
    if parse.threshold is not None:
        settings.append(f"threshold: {number_text(parse.threshold)}")
    line = f"parse: {{{', '.join(settings)}}}"
    return f"{line}  # {advice.caution}" if advice.caution else line


def _scalar(text: str) -> str:
    if re.fullmatch(r"\w[\w.]*", text) and text.casefold() != "null":
        return text
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else json.dumps(text)
