"""Shares a number of places among strata."""

from collections.abc import Mapping
from typing import TypeVar

Stratum = TypeVar("Stratum")


def evenly(places: int, sizes: Mapping[Stratum, int]) -> dict[Stratum, int]:
    """As equal as the sizes allow: what a small stratum cannot fill goes to the others."""
    shares: dict[Stratum, int] = {}
    for stratum in sorted(sizes, key=sizes.__getitem__):
        shares[stratum] = min(sizes[stratum], places // (len(sizes) - len(shares)))
        places -= shares[stratum]
    return shares
