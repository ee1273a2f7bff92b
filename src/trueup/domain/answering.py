"""The models that really answered. Those of a panel are kept by seat, as `[1] model + [2] model`."""

import re
from collections.abc import Collection, Iterable, Sequence

_SEAT = re.compile(r"(\[\d+\])+(?= )")
_BETWEEN_SEATS = re.compile(r" \+ (?=\[\d+\])")


def seated(models: Sequence[str | None]) -> str | None:
    """From what each member's judgment names, in the members' order."""
    parts = [
        f"[{seat}]{'' if _seat(part) else ' '}{part}"
        for seat, model in enumerate(models, 1)
        for part in models_in([model] if model else [])
    ]
    return " + ".join(parts) or None


def models_in(answers: Iterable[str]) -> list[str]:
    return sorted({part for answer in answers for part in _BETWEEN_SEATS.split(answer)})


def mixed(models: Collection[str]) -> bool:
    """Whether more than one model answered for the same judge or member."""
    return len(set(map(_seat, models))) < len(models)


def stranger(answer: str, measured: Collection[str]) -> str | None:
    """The model in `answer` that stands where another was measured.

    A cascade may never have needed its last member while it was measured. No figure then rests on that model.
    """
    bound = {"", *map(_seat, measured)}
    return next((model for model in models_in([answer]) if model not in measured and _seat(model) in bound), None)


def _seat(model: str) -> str:
    return found[0] if (found := _SEAT.match(model)) else ""
