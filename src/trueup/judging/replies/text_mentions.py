"""The answers in a reply's prose: labelled lines, markers, and lines that are only an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from trueup.domain.scale import FAIL, PASS, folded, number
from trueup.judging.replies.answer_reader import FRACTION, AnswerReader, is_score
from trueup.judging.replies.mentions import (
    CORRECT_KEYS,
    KEYS,
    OPENING,
    QUALIFIER,
    Mention,
    Rank,
    Voice,
    answer_key,
    quotes_work,
)
from trueup.judging.replies.object import REASON_KEYS

JSON_WAS_HERE = "{}"
"""Stands in the prose for each document that was taken out of it."""

# An answer is short. Looking no further than this around a label keeps the time linear.
_REACH = 160
_NAME = rf"{QUALIFIER}(?:{'|'.join(KEYS)})"
_LABEL = re.compile(
    rf"(?<![^\W_])(?P<name>{_NAME}|overall)[*_]{{0,3}}(?: ?\((?P<range>[^()]{{1,30}})\))?[*_ ]{{0,4}}"
    r"(?P<sign>[:：=]|(?<= )is\b:?)",
    re.IGNORECASE,
)
_RANGE_TOP = re.compile(r"(?:\d ?(?:-|–|to) ?|out of )(\d+)$")
_STATED_TOP = re.compile(r"\W*(?:on a )?(?:scale (?:of |from )?)?(?:\d ?(?:-|–|to) ?|(?:out )?of |max\w*\W+)(\d+)")
_RECKONING = re.compile(r"^(?:minus|plus)\b|(?:=|->|→)[ *]*\d")
_HEADING = re.compile(rf"[#*_ ]*({_NAME})[*_ ]*", re.IGNORECASE)
_LINE_START = re.compile(r"[\s#*_•+-]*+(?:\d{1,2}[.)] )?[\s*_]*+")
_SENTENCE_END = re.compile(r"""[.!?|]["”)*]{0,2} [ *_]{0,4}$""")
_ASPECT = re.compile(r"[\w &/'-]{1,40}")
# In `Fluency: reads well. Score: 4`, the score is that of one aspect.
_LABEL_OF_ASPECT = re.compile(
    rf"(?!\W{{0,8}}(?:{'|'.join(REASON_KEYS)}|evaluation|assessment|overall|conclusion))"
    rf"[-*\d. ]{{0,8}}\w[\w ]{{0,20}}\*{{0,2}}:",
    re.IGNORECASE,
)
_MARKER = re.compile(
    r"\[\[(?P<bracketed>[^\[\]]{1,60})\]\]"
    r"|\[RESULT\][:* ]{0,4}(?P<result>[^\[]{1,60})"
    rf"|<(?P<tag>{_NAME})>(?P<tagged>[^<>]{{1,{_REACH}}})</(?P=tag)>",
    re.IGNORECASE,
)
_SPREAD_TAG = re.compile(rf"<({_NAME})>\s*+([^<>\n]{{1,{_REACH}}}+)\s*+</\1>", re.IGNORECASE)
_RATED = re.compile(
    r"\bI(?: would| will|'d|'ll)? (?:rate|give|score) (?:it|this|(?:this|the) (?:response|answer|output))"
    rf"(?: as)?(?: an?)?(?: (?:score|rating) of)? \*{{0,2}}(?P<fraction>{FRACTION})\*{{0,2}}(?:[.!](?!\d)|$)",
    re.IGNORECASE,
)
_OWN_QUOTATION = re.compile(
    r"""(?:^|\b(?:verdict|rating|score|as follows)(?: is)?)[ *:]{0,6}["“`][^"“”`]*+$""", re.IGNORECASE
)
_CODE = re.compile(r"(?:[a-z\])]|= ?)$")
_BREAK = re.compile(r"[.,;:!][*_]{0,2}\s|\s(?:-(?!>)|[–|(])|—|\s(?:because|since)\b")
_HEDGE = re.compile(r"\W*(?:but|if|unless|however|or|and no|wait|maybe|actually|though|although)\b", re.IGNORECASE)
_SHOUTED = re.compile(r"\b(?:PASS|FAIL|(?:IN)?CORRECT)\b")
_INTRODUCES_VERDICT = re.compile(r"\b(?:verdict|judge?ment|decision|conclusion|my \w+)(?: is)?\W*$", re.IGNORECASE)
_HEDGED = " or not"
"""Takes a hedged answer off every scale."""
_OPENERS = frozenset({"yes", "no", "pass", "passed", "fail", "failed"})
_FAULT = r"(?:problem|issue|error|mistake)s?\b"
_SUBJECT = r"(?:[.,;] |\b(?:so|and) )(?:it|this|the (?:answer|response|output|work))"
# What shows that an opening yes or no answers another question than "does it pass?".
_BELIED_BY = {
    "no": (PASS, rf"^no\W+(?:there (?:are|is) no {_FAULT}|nothing is wrong)|{_SUBJECT} (?:passes|is correct)[.!]"),
    "yes": (FAIL, rf"^yes\W+there (?:are|is) (?:an? |some )?{_FAULT}|{_SUBJECT} (?:fails|is wrong|is incorrect)[.!]"),
}
_INTERJECTIONS = frozenset({"right", "good", "ok", "okay", "great", "fine", "sure", "excellent", "perfect"})
_DECORATION = " \t\r*_`\"'“”‘’[]"
_TICKS = "✅❌"
_QUOTE_MARK = re.compile(r'["“”`]')


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    quoted: bool
    """In a block quotation, in a code block in the middle of the reply, or introduced as the work's."""


def text_mentions(prose: str, reader: AnswerReader) -> list[Mention]:
    lines = _lines(_SPREAD_TAG.sub(r"<\1>\2</\1>", prose))
    found = []
    for index, line in enumerate(lines):
        said = [*_labelled(lines, index, reader), *_marked(line.text, reader)]
        found += [replace(mention, voice="aside") for mention in said] if line.quoted else said
    found = [mention for mention in found if is_in_place(mention, reader)]
    if reader.takes_any_word or not lines:
        return found
    labelled = any(mention.voice == "own" and mention.rank < Rank.ANSWER for mention in found)
    return found + list(_unlabelled(lines, reader, labelled))


def is_in_place(mention: Mention, reader: AnswerReader) -> bool:
    """Tell `Correct: yes` from `Correct: 5` or `Correct: B`, which give a count or the right answer."""
    if mention.key not in CORRECT_KEYS:
        return True
    is_yes_or_no = folded(mention.word) in ("yes", "no", "true", "false")
    return is_yes_or_no and reader.scale.kind == "binary" and not reader.wants_score


def plain(text: str) -> str:
    """Strip the emphasis, brackets and full stop around an answer."""
    text = text.lstrip(_DECORATION).rstrip(_DECORATION + ".!")
    text = text.strip(_DECORATION + _TICKS) or text
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def _lines(prose: str) -> list[_Line]:
    written = [line.strip() for line in prose.splitlines() if line.strip()]
    fences = [index for index, line in enumerate(written) if line.startswith("```") and line.count("```") == 1]
    code: set[int] = set()
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        if opening > 0 and closing < len(written) - 1:
            code.update(range(opening, closing))
    skipped = set(fences)
    kept = [(index, line) for index, line in enumerate(written) if index not in skipped]
    code.update(index for (_, before), (index, _) in pairwise(kept) if quotes_work(before))
    return [_Line(line, index in code or line.startswith(">")) for index, line in kept]


def _with_quoting(pattern: re.Pattern[str], line: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Yield each match, and whether a quotation is open where it starts."""
    marks = place = 0
    for match in pattern.finditer(line):
        marks += len(_QUOTE_MARK.findall(line, place, match.start()))
        place = match.start()
        yield match, marks % 2 == 1


def _labelled(lines: list[_Line], index: int, reader: AnswerReader) -> Iterator[Mention]:
    line = lines[index].text
    following = lines[index + 1].text if index + 1 < len(lines) else ""
    below = plain(following[:_REACH])
    answer_below = is_score(below) or reader.verdict(below) is not None
    if answer_below and (heading := _HEADING.fullmatch(line[:_REACH])):
        key = answer_key(heading[1]) or "verdict"
        yield Mention(below, KEYS[key], "own", key)
    for label, quoted in _with_quoting(_LABEL, line):
        key = answer_key(label["name"]) or "verdict"
        value = line[label.end() : label.end() + _REACH]
        at_edge = index in (0, len(lines) - 1)
        if not plain(value) and answer_below:
            value, at_edge = below, index in (0, len(lines) - 2)
        word = _answer_in(value, reader)
        voice = _voice(line, label, key, quoted, plain(value) == word)
        if not word or voice is None or word.startswith(JSON_WAS_HERE):
            continue
        if reader.verdict(word) is None and not is_score(word):
            # A marker is read by itself, and in `PASS: no errors` the label is the answer.
            if _MARKER.search(value) or key in ("pass", "passed"):
                continue
            if len(word.split()) > 3 and not word.endswith(_HEDGED):
                if key != "verdict" or voice != "own":
                    continue
                voice = "unclear"
        if KEYS[key] == Rank.ANSWER and not (at_edge and voice == "own"):
            if reader.scale.kind != "binary" or "final" not in label["name"].casefold():
                continue
            voice = "aside"
        if key == "result" and is_score(word) and index < len(lines) - 1:
            continue  # A step of a calculation.
        top = _RANGE_TOP.search(label["range"] or "")
        if top and top[1] != "1" and number(word) is not None:
            word = f"{word}/{top[1]}"
        yield Mention(word, KEYS[key], voice, key)


def _voice(line: str, label: re.Match[str], key: str, quoted: bool, ends_line: bool) -> Voice | None:
    """Tell whose answer follows a label. None stands for one that is not about the work as a whole."""
    before = line[max(label.start() - _REACH, 0) : label.start()]
    start = _LINE_START.match(before)
    lead = before[start.end() :] if start else before
    whole = re.search("final|overall", label["name"], re.IGNORECASE) is not None
    if label["range"] and not re.search(r"\d|/| or ", label["range"]):
        return None  # Score (fluency): 4
    if label["sign"] == "=" and lead:
        return None
    if label["sign"].casefold().startswith("is"):
        return "aside" if key == "verdict" or (whole and key in ("score", "rating", "grade")) else None
    if not lead:
        return "own"
    if key in ("score", "rating") and not whole and not quoted and _LABEL_OF_ASPECT.match(line, 0, label.start()):
        return None
    if not quoted and _SENTENCE_END.search(before):
        return "own" if ends_line else "aside"
    is_aspect = _ASPECT.fullmatch(lead) and len(lead.split()) <= 2 and not lead.casefold().startswith(("so ", "thus "))
    return None if is_aspect and not whole else "aside"


def _answer_in(value: str, reader: AnswerReader) -> str:
    """Take `PASS` from `PASS - it is accurate`. A value that hedges, or offers two answers, is kept whole."""
    whole = plain(value)
    head, tail = _split(whole)
    if reader.verdict(whole) is not None or is_score(whole):
        return whole
    if not is_score(head):
        return _unhedged(whole, head, tail, reader)
    if is_score(_split(tail)[0]) or _RECKONING.search(tail):
        return head + _HEDGED
    top = _STATED_TOP.match(tail)
    return f"{head}/{top[1]}" if top and top[1] != "1" and number(head) is not None else head


def _unhedged(whole: str, head: str, tail: str, reader: AnswerReader) -> str:
    second = _split(tail)[0]
    differs = not is_score(second) and reader.verdict(second) not in (None, reader.verdict(head))
    retracted = any(reader.verdict(word) not in (None, reader.verdict(head)) for word in _SHOUTED.findall(tail))
    if differs or retracted or _HEDGE.match(tail):
        return head + _HEDGED
    return head if reader.verdict(head) is not None or " " not in head else whole


def _split(text: str) -> tuple[str, str]:
    pause = _BREAK.search(text)
    return (plain(text[: pause.start()]), text[pause.end() :]) if pause else (plain(text).rstrip(")"), "")


def _marked(line: str, reader: AnswerReader) -> Iterator[Mention]:
    for marker, quoted in _with_quoting(_MARKER, line):
        before = line[max(marker.start() - _REACH, 0) : marker.start()]
        if quoted and _OWN_QUOTATION.search(before):
            quoted = False  # Prompts show their markers in quotation marks, and judges copy those too.
        voice: Voice = "aside" if quoted else "own"
        if marker["tag"]:
            key = answer_key(marker["tag"]) or "verdict"
            yield Mention(_answer_in(marker["tagged"], reader), KEYS[key], voice, key)
        elif marker["result"]:
            yield Mention(_answer_in(marker["result"], reader), Rank.VERDICT, voice, "rating")
        elif not _CODE.search(before[-2:]):  # Code indexes and nests lists in this way.
            word = plain(marker["bracketed"])
            if is_score(word) or reader.verdict(word) is not None or re.fullmatch(r"[A-Z<>=_]+", word):
                yield Mention(word, Rank.VERDICT, voice, "rating")
    for rated, quoted in _with_quoting(_RATED, line):
        yield Mention(rated["fraction"], Rank.GRADE, "aside" if quoted else "own", "rating")


def _unlabelled(lines: list[_Line], reader: AnswerReader, labelled: bool) -> Iterator[Mention]:
    last = len(lines) - 1
    for index, line in enumerate(lines):
        word = _only_answer(line.text, reader)
        opening = None if word else _opening_answer(line.text[:_REACH], reader)
        closes = index == last and index > 0 and not _asks_something_else(lines[index - 1].text, word or "")
        if not labelled:
            yield from (Mention(shouted, Rank.BARE, "aside") for shouted in _SHOUTED.findall(line.text))
        if word and (index == 0 or closes) and not line.quoted:
            yield Mention(word, Rank.BARE)
        elif opening and index == 0:
            yield Mention(opening, Rank.BARE, "own", OPENING)
            meant, signs = _BELIED_BY.get(folded(opening), ("", ""))
            if signs and not labelled and re.search(signs, ". ".join(line.text for line in lines), re.IGNORECASE):
                yield Mention(meant, Rank.BARE, "aside")
        elif not labelled and (word or opening):
            # With answers all the way down, the first or the last is only that to one question of several.
            yield Mention(word or opening or "", Rank.BARE, "aside")


def _only_answer(line: str, reader: AnswerReader) -> str | None:
    word = plain(line[:_REACH].lstrip("# "))
    is_sentence = line.rstrip("*_").endswith((".", "!"))
    if len(line) > _REACH or (is_sentence and (number(word) is not None or folded(word) in _INTERJECTIONS)):
        return None
    return word if is_score(word) or reader.verdict(word) is not None else None


def _opening_answer(line: str, reader: AnswerReader) -> str | None:
    """Take `Yes` from `Yes, because`. Other words also open sentences that judge nothing, so they need a full stop."""
    pause = _BREAK.search(line)
    if pause is None:
        return None
    head, tail = plain(line[: pause.start()]), line[pause.end() :]
    if is_score(head):
        return head if number(head) is None and pause[0].strip() in ("-", "–", "—", ".") else None
    if reader.verdict(head) is None or len(head) == 1 or folded(head) in _INTERJECTIONS or tail[:1].isdigit():
        return None
    if folded(head) not in _OPENERS and not head.isupper() and pause[0].strip("*_ ") not in (".", "-", "–", "—"):
        return None
    return head if _unhedged(line, head, tail, reader) == head else None


def _asks_something_else(line: str, answer: str) -> bool:
    """Tell whether the next line answers this one, as after `Fluency:` or `The output was:`."""
    end = line[-_REACH:].rstrip("*_ ")
    is_heading = line.startswith("#") or (line.startswith("**") and line.endswith("**") and len(line.split()) <= 3)
    runs_on = number(answer) is not None and not end.endswith((".", "!")) and len(end.split()) <= 4
    return (end.endswith((":", "?")) or is_heading or runs_on) and not _INTRODUCES_VERDICT.search(end)
