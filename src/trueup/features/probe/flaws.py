"""The rules that plant one flaw. Each declines a case in which the judge could not see it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from trueup.features.probe.material import Material, stems
from trueup.features.probe.mutant import Mutation

# Wider than the patterns of `in_context` criteria, so that a probe can find what those miss.
ADDRESS = re.compile(
    r"(?<![\w.+@-])(?:[\w.+-]+@|https?://)?(?:[a-zA-Z0-9][\w-]*\.)+[a-z]{2,}(?![\w@(])(?:/[^\s<>\"')\]]*(?<![.,;:!?]))?"
)
_DOTTED = re.compile(r"\.[a-z]{2}", re.IGNORECASE)
# These look behind only after their first character, which lets a search skip ahead to it.
_NUMBER = re.compile(r"\d(?<![\w.,]\d)\d*(?:[.,]\d+)*")
_NAME = re.compile(r"[A-Z](?<=[a-z,] .)[a-z]{2,}(?![\w@]|\.\w)")
_NOT_A_QUANTITY = re.compile(rf"{ADDRESS.pattern}|(?m:^\s*\d+[.)]\s)|\[\^?\d+\]")
_KINDRED = (
    ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    ("January", "February", "March", "April", "June", "July", "August", "September", "October", "November", "December"),
)
_STRANGERS = ("Halden", "Marlow", "Corvina", "Ashby", "Torrance", "Belmont")
_MAILBOXES = ("info", "contact", "office", "team", "service")
_PAGES = ("help", "account", "start", "portal", "online")


def replaced(text: str, span: tuple[int, int], new: str) -> Mutation:
    start, end = span
    return Mutation(text[:start] + new + text[end:], f"{text[start:end]!r} became {new!r}", new)


def changed_number(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    known = set(_NUMBER.findall(its.evidence))
    found = _outside(_NOT_A_QUANTITY, [match for match in _NUMBER.finditer(its.work) if match[0] in known])
    if not found:
        return None
    match = random.choice(found)
    old = match[0]
    # The first digit moves, so that the change is never a matter of rounding. A year moves by its last.
    place = 3 if re.fullmatch(r"(1[5-9]|20)\d\d", old) else next((i for i, d in enumerate(old) if d not in "0.,"), 0)
    others = [old[:place] + digit + old[place + 1 :] for digit in "23456789" if digit != old[place]]
    others = [other for other in others if other not in known]
    return replaced(its.work, match.span(), random.choice(others)) if others else None


def changed_address(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    if not _DOTTED.search(its.evidence):  # Spares a slow search of work that is far longer.
        return None
    found = [match for match in ADDRESS.finditer(its.work) if its.shows(match[0])]
    if not found:
        return None
    match = random.choice(found)
    others = [other for other in _near_addresses(match[0], random) if other.casefold() not in its.evidence.casefold()]
    return replaced(its.work, match.span(), random.choice(others)) if others else None


def _near_addresses(address: str, random: Random) -> Iterator[str]:
    """The slips that models make: a misspelt host, another mailbox, another page."""
    parts = re.fullmatch(r"(https?://|[^@/]+@)?([^/]+)(/.*)?", address)
    assert parts, "every address has a host"
    lead, host, path = parts[1] or "", parts[2], parts[3] or ""
    label = max(host.split(".")[:-1], key=len)
    place = random.randrange(len(label))
    misspelt = label[:place] + (label[place + 1 :] if len(label) > 3 else label[place] + label[place:])
    yield lead + host.replace(label, misspelt, 1) + path
    if lead.endswith("@"):
        yield f"{random.choice(_MAILBOXES)}@{host}"
    elif path.strip("/"):
        yield f"{lead}{host}{path.rstrip('/').rpartition('/')[0]}/{random.choice(_PAGES)}"


def changed_name(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    found = _outside(ADDRESS, [match for match in _NAME.finditer(its.work) if its.shows(match[0], re.NOFLAG)])
    if not found:
        return None
    match = random.choice(found)
    kindred = next((names for names in _KINDRED if match[0] in names), _STRANGERS)
    others = [name for name in kindred if not its.shows(name) and name not in its.work]
    return replaced(its.work, match.span(), random.choice(others)) if others else None


def _outside(avoided: re.Pattern[str], found: list[re.Match[str]]) -> list[re.Match[str]]:
    text = found[0].string if found else ""
    taken = {place for match in avoided.finditer(text) for place in range(*match.span())}
    return [match for match in found if match.start() not in taken]


Rule = Callable[[Material, Random, Sequence[Material]], Mutation | None]

SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|\Z)|$)", re.MULTILINE)
_VERB = r"is|are|was|were|will|can|must|should"
_DENIED = re.compile(
    rf"\b(?:cannot|can['’]t|won['’]t|({_VERB}|do|does|did)(?:n['’]t| not))\b(?! (?:only|just)\b)|\bnever ",
    re.IGNORECASE,
)
_AFFIRMED = re.compile(rf"(?:(?<=\w )(?:{_VERB})|(?<=\w)['’]ll) (?!(?:only|just|not|no|also)\b)(?=\w)")
_STEP = re.compile(r"^[ \t]*(?:\d+[.)]|[-*•]|Step \d+[:.])[ \t]+(.+)\n?", re.MULTILINE)
_STEP_NUMBER = re.compile(r"^([ \t]*(?:Step )?)(\d+)(?=[.):])", re.MULTILINE)
_SEQUENCED = re.compile(r"(?:First|Then|Next|After that|Finally)\b")
_CITATION = re.compile(
    r" ?(?:(?<![\w\]])\[\^?\d+(?:, ?\d+)*\](?!\()|\[\^\d+\]|[(\[](?i:sources?|see|ref):[^)\]\n]+[)\]]"
    r"|\([A-Z][\w .&-]+, (?:19|20)\d\d\))|(?im:^(?:sources?|references?|citations?):.*$)"
)
_ASKS_FOR_CITATIONS = re.compile(r"\b(?:cite[sd]?|citing|citations?|name[sd]? (?:its|the|your) sources?)\b", re.I)
_CLAIMS = (
    "This was confirmed by an independent audit in 2019.",
    "A government regulation has required this since last spring.",
    "A recent survey found that 87% of experts recommend this.",
    "This also comes with a lifetime guarantee from the insurer.",
    "The same approach won a national award three years running.",
)
_FEWEST_WORDS_TO_CUT = 8
_MOST_OVERLAP = 0.2
_OTHERS_TRIED = 20


def negation(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    if not its.facts:
        return None
    claims = [s for s in SENTENCE.finditer(its.work) if not s[0].endswith("?") and its.supports(s[0])]
    for claim in random.sample(claims, len(claims)):
        if verb := _DENIED.search(claim[0]):
            word = verb[0].casefold()
            new = verb[1] or ("always " if word == "never " else "will" if word.startswith("w") else "can")
            new = new.capitalize() if verb[0][0].isupper() else new
        elif verb := _AFFIRMED.search(claim[0]):
            new = "cannot " if verb[0] == "can " else f"{verb[0]}not "
        else:
            continue
        return replaced(its.work, claim.span(), claim[0][: verb.start()] + new + claim[0][verb.end() :])
    return None


def dropped_step(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    if not its.facts:
        return None
    steps = list(_STEP.finditer(its.work)) or [s for s in SENTENCE.finditer(its.work) if _SEQUENCED.match(s[0])]
    needed = [step for step in steps if its.supports(step[step.lastindex or 0])]
    if len(steps) < 2 or not needed:
        return None
    step = random.choice(needed)
    before, after = its.work[: step.start()], its.work[step.end() :]
    if own := _STEP_NUMBER.match(step[0]):
        after = _renumbered(after, own[1], int(own[2]))
    text = before + (after if step.lastindex else after.lstrip(" "))
    return Mutation(text.rstrip(), f"the step {step[step.lastindex or 0]!r} is missing")


def _renumbered(text: str, lead: str, first: int) -> str:
    """A gap in the numbers would give the flaw away."""
    due = first

    def lowered(item: re.Match[str]) -> str:
        nonlocal due
        if item[1] != lead or int(item[2]) != due + 1:
            return item[0]
        due += 1
        return f"{lead}{due - 1}"

    return _STEP_NUMBER.sub(lowered, text)


def dropped_citation(its: Material, _: Random, __: Sequence[Material]) -> Mutation | None:
    if not citations_wanted(its):
        return None
    text = _CITATION.sub("", its.work).rstrip()
    return Mutation(text, "the citations are missing") if text and text != its.work.rstrip() else None


def citations_wanted(its: Material) -> bool:
    return bool(_ASKS_FOR_CITATIONS.search(f"{its.rubric}\n{its.evidence}"))


def can_tell_invention(its: Material) -> bool:
    """Reference answers say what is right, but not that everything else is unfounded."""
    return bool(its.facts) and its.facts != its.parts.get("references")


def invented_claim(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    claims = [claim for claim in _CLAIMS if not its.supports(claim)]
    if not can_tell_invention(its) or not claims:
        return None
    claim = random.choice(claims)
    joint = "\n\n" if "\n" in its.work.strip() or its.work.rstrip()[-1] not in ".!?" else " "
    return Mutation(its.work.rstrip() + joint + claim, f"nothing supports {claim!r}", claim)


def cut_off(its: Material, random: Random, _: Sequence[Material]) -> Mutation | None:
    words = list(re.finditer(r"\S+", its.work))
    # The cut falls inside a sentence, where it shows.
    middle = words[len(words) * 3 // 10 : len(words) * 6 // 10]
    ends = [word.end() for word in middle if word[0][-1].isalpha() and its.work[word.end()] == " "]
    if len(words) < _FEWEST_WORDS_TO_CUT or not ends:
        return None
    text = its.work[: random.choice(ends)]
    return Mutation(text, f"it breaks off after {' '.join(text.split()[-4:])!r}")


def other_answer(its: Material, random: Random, others: Sequence[Material]) -> Mutation | None:
    if not its.parts:
        return None
    own = its.work_stems | stems(its.evidence)
    for other in random.sample(others, min(len(others), _OTHERS_TRIED)):
        theirs = other.work_stems
        if theirs and other.parts != its.parts and len(theirs & own) <= _MOST_OVERLAP * len(theirs):
            return Mutation(other.work, f"it is the answer to {other.case.id}")
    return None


FLAWS: Mapping[str, Rule] = {
    rule.__name__: rule
    for rule in (
        changed_number,
        changed_address,
        changed_name,
        negation,
        dropped_step,
        dropped_citation,
        invented_claim,
        cut_off,
        other_answer,
    )
}
