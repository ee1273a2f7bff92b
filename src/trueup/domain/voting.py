"""How the verdicts of several judges become one. Live judges and recorded verdicts both go by these rules."""

from collections.abc import Hashable, Sequence
from typing import Literal, TypeVar

from trueup.domain.errors import InputError, shown

Rule = Literal["panel", "cascade"]
Vote = TypeVar("Vote", bound=Hashable)

RULES: tuple[Rule, ...] = ("panel", "cascade")
FORMS: dict[Rule, tuple[str, str]] = {
    "panel": ("panel:A,B,C", "the majority of several judges"),
    "cascade": ("cascade:A,B,DEAR", "cheap judges, and the last one where they differ"),
}
_FEWEST_MEMBERS: dict[Rule, int] = {"panel": 2, "cascade": 3}


def rule_of(spec: str) -> Rule | None:
    provider = spec.partition(":")[0].strip().casefold()
    return next((rule for rule in RULES if rule == provider), None)


def named_in(spec: str) -> list[str]:
    return [name.strip() for name in spec.partition(":")[2].split(",") if name.strip()]


def members_of(spec: str, rule: Rule) -> list[str]:
    if len(names := named_in(spec)) < _FEWEST_MEMBERS[rule]:
        raise InputError(
            f"{shown(spec)}: a {rule} needs {_FEWEST_MEMBERS[rule]} judges or more, as in {FORMS[rule][0]}. "
            "Give a member whose own spec holds a comma a name in trueup.toml."
        )
    return names


def spec_of(rule: Rule, members: Sequence[str]) -> str:
    return f"{rule}:{','.join(members)}"


def asked_at_once(rule: Rule, members: int) -> int:
    return members if rule == "panel" else members - 1


def agree(votes: Sequence[Vote | None]) -> bool:
    """Whether a cascade can do without its last member."""
    return votes[0] is not None and len(set(votes)) == 1


def outcome(rule: Rule, votes: Sequence[Vote | None], ordered: bool = False) -> Vote | None:
    """One vote for each member, None for no verdict. `ordered` votes are numbers, and their majority is the median.

    A majority is of all members: those that gave no verdict cannot leave the decision to one that did.
    """
    if rule == "cascade":
        return votes[0] if agree(votes[:-1]) else votes[-1]
    cast, half = [vote for vote in votes if vote is not None], len(votes) // 2
    if len(cast) <= half:
        return None
    if ordered:
        ranked = sorted(cast, key=lambda vote: float(str(vote)))
        return ranked[half] if ranked[half] == ranked[-1 - half] else None
    return next((vote for vote in cast if cast.count(vote) > half), None)
