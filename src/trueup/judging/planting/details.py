"""Flaws of detail: a number, an address or a name that no longer matches what the judge is shown."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from trueup.domain.twin import Change
from trueup.judging.planting.material import Material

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


def replaced(text: str, span: tuple[int, int], new: str) -> Change:
    start, end = span
    return Change(text[:start] + new + text[end:], f"{text[start:end]!r} became {new!r}", new)


def changed_number(its: Material, random: Random, _: Sequence[Material]) -> Change | None:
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


def changed_address(its: Material, random: Random, _: Sequence[Material]) -> Change | None:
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


def changed_name(its: Material, random: Random, _: Sequence[Material]) -> Change | None:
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
