"""Divides labelled cases into those to tune on and a hold-out, so that nothing in one tells of the other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trueup.checks.rubric.scored_cases import GradedCase
from trueup.checks.truth import NONE, Truth
from trueup.domain.digest import digest_bytes
from trueup.domain.role import CONTROLS, is_holdout, role_of
from trueup.stats.design import Mask

# More would cost calls for little, and cases that are not tuned on can still arm the rubric.
MOST_TUNED, MOST_HELD = 240, 300
FEWEST_CASES, FEWEST_OF_A_LABEL = 20, 3


@dataclass(frozen=True)
class Split:
    tuning: list[int]
    """Rows, in a random order: any first part of them is a fair sample."""
    holdout: list[int]
    withheld: int = 0
    """Labelled cases that could not be held out, because they or their group have been used."""


def split(truth: Truth, identities: Sequence[str], tuned: Mask, seen: Mask, seed: int) -> Split:
    """No case that was `tuned` on or otherwise `seen` is held out. Cases with the role `holdout` are all that is."""
    roles = truth.corpus.column("role").to_list()
    reserved = np.array([is_holdout(role) for role in roles])
    usable = (truth.label != NONE) & np.array([role_of(role) is None for role in roles])

    def place(row: int) -> str:
        return digest_bytes(f"{seed} {identities[row]}".encode())

    units = sorted(_units(truth, identities), key=lambda rows: place(min(rows, key=identities.__getitem__)))
    # Controls decide which changes are kept, so they and their groups are as good as tuned on.
    tuned = tuned | [role_of(role) in CONTROLS for role in roles]
    used = tuned | seen
    untouched = [rows for rows in units if not used[rows].any()]
    if reserved.any():
        held = [row for rows in untouched for row in rows if reserved[row] and usable[row]]
    else:
        held = _stratified([[row for row in rows if usable[row]] for rows in untouched], truth, usable)
    barred = reserved.copy()
    barred[held] = True
    # Cases that are already tuned on come first: using them again costs nothing more.
    open_units = sorted((rows for rows in units if not barred[rows].any()), key=lambda rows: not tuned[rows].any())
    tuning = [row for rows in open_units for row in rows if usable[row]][:MOST_TUNED]
    withheld = int(usable.sum()) - sum(int(usable[rows].sum()) for rows in untouched)
    return Split(sorted(tuning, key=place), sorted(held, key=place)[:MOST_HELD], withheld)


def without_holdout(known: Sequence[GradedCase], tuned: Mask, spent: Mask) -> Split:
    """For known issues and controls that are too few to divide. Sound work keeps a rubric from failing everything.

    It takes no more cases than a tuning side needs, so that the rest can still become a hold-out.
    """
    if not all(its.issues or its.role or its.clean for its in known):
        return Split([], [])  # A draft would not answer to work that was rejected for a reason that nobody gave.
    free = [row for row, its in enumerate(known) if not (spent[row] or is_holdout(its.case.text("role")))]
    controls = [row for row in free if known[row].is_control]
    others = sorted((row for row in free if not known[row].is_control), key=lambda row: not tuned[row])
    clean = [row for row in others if known[row].clean][: FEWEST_CASES // 2]
    flawed = [row for row in others if known[row].issues][: FEWEST_CASES - len(clean)]
    return Split([*controls, *flawed, *clean] if controls or flawed else [], [])


def is_enough(truth: Truth, rows: Sequence[int]) -> bool:
    counts = sorted(Counter(truth.label[list(rows)].tolist()).values())
    return len(rows) >= FEWEST_CASES and sum(counts[:-1]) >= FEWEST_OF_A_LABEL


def _units(truth: Truth, identities: Sequence[str]) -> list[list[int]]:
    """Rows that share a group or their text stay together."""
    leader = list(range(len(identities)))

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = leader[leader[row]]
            row = leader[row]
        return row

    clusters = [] if truth.design.cluster is None else truth.design.cluster.tolist()
    for keys in (identities, clusters):
        first: dict[object, int] = {}
        for row, key in enumerate(keys):
            leader[find(row)] = find(first.setdefault(key, row))
    units = defaultdict(list)
    for row in range(len(leader)):
        units[find(row)].append(row)
    return list(units.values())


def _stratified(units: Sequence[list[int]], truth: Truth, usable: Mask) -> list[int]:
    """Takes each unit that brings the hold-out closer to its share of every label."""
    wanted = np.bincount(truth.label[usable], minlength=len(truth.classes)) * min(0.5, MOST_HELD / max(1, usable.sum()))
    held = []
    for rows in units:
        left = wanted - np.bincount(truth.label[rows], minlength=len(wanted))
        if np.square(left).sum() < np.square(wanted).sum():
            held += rows
            wanted = left
    return held
