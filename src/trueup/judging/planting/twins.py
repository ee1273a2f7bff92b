"""Chooses the twins to make. A twin depends on the seed and its case alone, so its reply can be reused."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from trueup.domain.twin import Change, Twin
from trueup.judging.planting.dressings import DRESSINGS
from trueup.judging.planting.flaws import FLAWS
from trueup.judging.planting.material import Material

_WHOLESALE = ("cut_off", "other_answer")


def flawed_twins(
    good: Sequence[Material], kinds: Sequence[str], most: int, seed: int, written: Mapping[str, Mapping[str, Change]]
) -> list[Twin]:
    """`written` holds a model's flaws by case and kind. They go before those of the rules."""

    def of_kind(kind: str) -> Iterator[Twin]:
        for its in good:
            change = written.get(its.case.id, {}).get(kind) or FLAWS[kind](its, _dice(seed, its, kind), good)
            if change and (kind in _WHOLESALE or not its.breaks(change)):
                yield Twin.of(its.case, kind, its.within(change), flawed=True)

    return [twin for kind in kinds for twin in islice(of_kind(kind), most)]


def dressed_twins(bases: Sequence[Material], kinds: Sequence[str], seed: int) -> list[Twin]:
    changes = ((its, kind, DRESSINGS[kind](its.work, _dice(seed, its, kind))) for kind in kinds for its in bases)
    return [Twin.of(its.case, kind, its.within(new), flawed=False) for its, kind, new in changes if not its.breaks(new)]


def _dice(seed: int, its: Material, kind: str) -> Random:
    return Random(f"{seed} {its.case.id} {kind}")
