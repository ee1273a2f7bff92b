"""A skill, and the scenarios and checklists that it is measured on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown

Kind: TypeAlias = Literal["median", "edge", "hold-out"]

FEWEST_ITEMS, MOST_ITEMS = 3, 7


@dataclass(frozen=True)
class Tier:
    name: str
    edges: int
    critical: int
    """The fewest critical items in a checklist."""
    cap: int | None
    calm: int
    """How many quiet iterations in a row are convergence."""

    @property
    def kinds(self) -> list[Kind]:
        edges: list[Kind] = ["edge"] * self.edges
        return ["median", *edges, "hold-out"]


_TIERS = (Tier("high", 2, 2, None, 3), Tier("standard", 1, 1, 5, 2), Tier("low", 1, 1, 3, 2))


def tier_named(name: str, source: str = "--stakes") -> Tier:
    for tier in _TIERS:
        if tier.name == name.strip().casefold():
            return tier
    raise InputError(f"{source}: the stakes are high, standard or low, not {shown(name)}")


@dataclass(frozen=True)
class Skill:
    text: str
    promise: str
    """The description in its front matter, or else its opening paragraph."""
    body: str
    references: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Item:
    text: str
    critical: bool = False

    def __str__(self) -> str:
        return f"[critical] {self.text}" if self.critical else self.text


@dataclass(frozen=True)
class Scenario:
    name: str
    kind: Kind
    prompt: str
    checklist: tuple[Item, ...]
    files: Mapping[str, str] = field(default_factory=dict)
    expected: str = ""
    """What a good deliverable looks like. Only the reviewer is told."""

    @property
    def identity(self) -> str:
        """A new name, checklist or layout does not make the task a new one."""
        return digest(self.prompt.casefold().split(), sorted(self.files.values()))


@dataclass(frozen=True)
class Suite:
    tier: Tier
    scenarios: tuple[Scenario, ...]
    imported: bool = False
    """From another tool's file, which was not written to the tier's table."""

    @property
    def working(self) -> list[Scenario]:
        return [scenario for scenario in self.scenarios if scenario.kind != "hold-out"]

    @property
    def holdout(self) -> Scenario | None:
        return next((scenario for scenario in self.scenarios if scenario.kind == "hold-out"), None)

    @property
    def version(self) -> str:
        content = [(s.kind, s.identity, list(map(str, s.checklist)), s.expected) for s in self.scenarios]
        return digest(self.tier.name, content)

    def shortfall(self) -> str | None:
        """The first way in which the suite misses its tier's table."""
        tier, kinds = self.tier, Counter(scenario.kind for scenario in self.scenarios)
        if self.imported:
            kinds["edge"] = min(kinds["edge"], tier.edges)
        if kinds != Counter(tier.kinds):
            return (
                f"{tier.name} stakes need 1 median, {tier.edges} edge and 1 hold-out scenario, "
                f"not {kinds['median']}, {kinds['edge']} and {kinds['hold-out']}"
            )
        for scenario in self.scenarios:
            items, critical = len(scenario.checklist), sum(item.critical for item in scenario.checklist)
            if not FEWEST_ITEMS <= items <= MOST_ITEMS:
                return f"{shown(scenario.name)} needs {FEWEST_ITEMS} to {MOST_ITEMS} checklist items, not {items}"
            if critical < tier.critical:
                return f"{shown(scenario.name)} needs {tier.critical} or more [critical] items at {tier.name} stakes"
        return None
