"""The answers of a reply to a prompt that does not say where they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from trueup.domain.scale import UNDECIDED, folded
from trueup.judging.replies.answer_reader import AnswerReader, Literally, is_score
from trueup.judging.replies.json import BROKEN, Span, opens_reply
from trueup.judging.replies.json_mentions import doubtful_mentions, json_mentions, stands_alone
from trueup.judging.replies.mentions import CORRECT_KEYS, OPENING, PRAISING_KEYS, QUALIFIER, Mention, Rank, answer_key
from trueup.judging.replies.object import REASON_KEYS, written_pairs
from trueup.judging.replies.text_mentions import JSON_WAS_HERE, is_in_place, text_mentions

_BARE = re.compile(r"(?:```\w*\s|[\s*_`\"'(])*(?:verdict[\s*_]*:[\s*_]*)?", re.IGNORECASE)
# A name with one word or mark after it, on a line or in JSON.
_SHORT_PAIR = re.compile(
    r"""(?:^|["'])[-#* ]{0,8}+(\w[\w -]{0,40}+)["'*]{0,3}:["'* ]{0,6}+(\w[\w./]{0,20}+)(?=[*\r]*+$|["',}]| [-–(])""",
    re.MULTILINE,
)
_LAST_WORD = re.compile(
    rf"{QUALIFIER}(?:assessment|evaluation|conclusion|outcome|determination)"
    r"|(?:adjusted|revised|corrected|updated|net)[ _]?(?:score|rating|grade|verdict)"
    rf"|{QUALIFIER}(?:score|rating|grade|verdict)[ _]after.*",
    re.IGNORECASE,
)


def usual_answers(text: str, spans: Sequence[Span], reader: AnswerReader) -> list[str]:
    """List the judge's surest answers, with any others that contradict them."""
    if not spans and (bare := _whole_reply(text, reader)):
        return [bare]
    sound = [span for span in spans if span.value is not BROKEN]
    prose = _prose(text, sound)
    loose_pairs = written_pairs(prose)
    in_json = [(span, json_mentions(text, span, reader.wants_score)) for span in sound]
    mentions = [mention for _, said in in_json for mention in said] + doubtful_mentions(loose_pairs)
    broken = [span for span in spans if span.value is BROKEN]
    if broken and _may_be_the_judges(text, broken[0], loose_pairs):
        return _beside_broken(text, in_json, mentions, reader)
    if broken:
        # Any of the sound documents may be a part of the broken one.
        mentions = [replace(mention, voice="doubtful") for mention in mentions]
    mentions += text_mentions(prose, reader)
    answering = (span for span, said in in_json if any(mention.rank <= Rank.VERDICT for mention in said))
    if not broken and any(stands_alone(text, span) for span in answering):
        mentions = [mention for mention in mentions if mention.voice in ("own", "doubtful") and mention.key != OPENING]
    return _weighed(_beside_other_names(mentions, text), reader)


def _beside_other_names(mentions: list[Mention], text: str) -> list[Mention]:
    """Let a `Revised score` contradict the answer, and take `correct` for an aspect where it is one of several."""
    pairs = [(name, word) for name, word in _SHORT_PAIR.findall(text) if answer_key(name) is None]
    last_words = [Mention(word, Rank.BARE, "aside") for name, word in pairs if _LAST_WORD.fullmatch(name)]
    if any(folded(word) in ("yes", "no", "true", "false") for _, word in pairs):
        others = [mention for mention in mentions if mention.key not in CORRECT_KEYS]
        decided = any(mention.voice == "own" and mention.rank <= Rank.DECISION for mention in others)
        aspects = [replace(mention, voice="aside") for mention in mentions if mention.key in CORRECT_KEYS]
        mentions = others if decided else others + aspects
    return mentions + last_words


def _whole_reply(text: str, reader: AnswerReader) -> str | None:
    lead = _BARE.match(text)
    bare = text[lead.end() if lead else 0 :].rstrip(" \t\r\n.!*_`\"')")
    is_prose = reader.takes_any_word and " " in bare
    return bare if not is_prose and reader.verdict(bare) is not None else None


def _prose(text: str, sound: Sequence[Span]) -> str:
    starts = [0, *(span.end for span in sound)]
    ends = [*(span.start for span in sound), len(text)]
    return JSON_WAS_HERE.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _may_be_the_judges(text: str, broken: Span, loose_pairs: Sequence[tuple[str, str]]) -> bool:
    names = [name.casefold() for name, _ in loose_pairs]
    return opens_reply(text, broken.start) or any(name in REASON_KEYS or answer_key(name) for name in names)


def _beside_broken(
    text: str, in_json: Sequence[tuple[Span, list[Mention]]], mentions: list[Mention], reader: AnswerReader
) -> list[str]:
    """Trust a sound object only if it is outside the broken one, and repeats that one's verdict."""
    answers = _weighed(mentions, reader)
    if len({reader.verdict(answer) for answer in answers}) > 1:
        return answers
    written = [mention.word for mention in mentions if mention.voice == "doubtful" and mention.key == "verdict"]
    for span, said in in_json:
        if written and any(mention.voice == "own" for mention in said) and stands_alone(text, span):
            before = text[: span.start]
            if before.count("{") == before.count("}"):
                return answers + written
    return []


def _weighed(mentions: list[Mention], reader: AnswerReader) -> list[str]:
    # `"passed": 1` may be a count of tests.
    mentions = [mention for mention in mentions if not (mention.key in ("pass", "passed") and is_score(mention.word))]
    mentions = [
        replace(mention, word=Literally(mention.word)) if mention.key in PRAISING_KEYS else mention
        for mention in mentions
        if is_in_place(mention, reader)
    ]
    mentions = _of_the_wanted_kind(mentions, reader)
    own = [mention for mention in mentions if mention.voice == "own"]
    if not own:
        return []
    best = min(mention.rank for mention in own)
    surest = [mention for mention in own if mention.rank == best]
    if reader.takes_any_word:
        return [mention.word for mention in surest]
    if all(_is_low_rating(mention, reader) for mention in surest):
        return [f"a rating of {surest[0].word}"]
    answers = [mention.word for mention in surest]
    if all(reader.verdict(answer) is None for answer in answers):
        return answers
    return answers + [mention.word for mention in mentions if _can_contradict(mention, surest[0], reader)]


def _of_the_wanted_kind(mentions: list[Mention], reader: AnswerReader) -> list[Mention]:
    """Leave out the scores beside a worded verdict, or the words beside a score."""

    def wanted(mention: Mention) -> bool:
        if mention.rank == Rank.VERDICT_FIELD and (folded(mention.word) in UNDECIDED or reader.verdict(mention.word)):
            return True
        if mention.key == "verdict" and reader.verdict(mention.word):
            return True
        return is_score(mention.word) == reader.wants_score

    kept = [mention for mention in mentions if wanted(mention)]
    return kept if any(mention.voice == "own" for mention in kept) else mentions


def _can_contradict(mention: Mention, surest: Mention, reader: AnswerReader) -> bool:
    if reader.verdict(mention.word) is not None:
        return True
    # An answer that is off the scale still counts under the same key, where it may be the judge's real one.
    return mention.voice in ("doubtful", "unclear") and mention.key == surest.key


def _is_low_rating(mention: Mention, reader: AnswerReader) -> bool:
    """Tell `Rating: [[1]]`, which is nearly always the worst of many marks, from a 1 that means yes."""
    if reader.scale.kind != "binary" or reader.wants_score or (reader.parse and reader.parse.map):
        return False
    return mention.key == "rating" and is_score(mention.word) and folded(mention.word) not in (reader.words or {})
