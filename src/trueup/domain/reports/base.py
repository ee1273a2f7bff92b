"""What every report has, and how states become an exit code."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Any, Literal

from pydantic import Field

from trueup.domain.errors import EXIT_CUT_SHORT
from trueup.domain.reports.part import Part as Part
from trueup.domain.reports.reading import Reading, UnreadReply

State = Literal["pass", "fail", "unmeasured", "waived"]

_EXIT_CODES: dict[State, int] = {"pass": 0, "waived": 0, "fail": 1, "unmeasured": 3}


def worst(states: Iterable[State]) -> State:
    """Nothing measured is not a pass."""
    present = set(states)
    return "fail" if "fail" in present else "unmeasured" if not present or "unmeasured" in present else "pass"


class Check(Part):
    state: State
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    bar: float | None = None
    floor: float | None = None
    next: str | None = None
    """What would settle or mend the check."""
    note: str | None = None


class Spend(Part):
    calls: int = 0
    usd: float | None = 0.0
    """None when the price of any call is unknown."""
    reused: int = 0
    """Replies that earlier runs had paid for."""


class Report(Part):
    schema_version: int = Field(default=1, alias="schema")
    kind: str
    """The name of the report's module here, and of its view."""
    run: str | None = None
    state: State = "pass"
    stopped: str | None = None
    """Why the run was cut short."""
    spend: Spend = Field(default_factory=Spend)
    notes: list[str] = Field(default_factory=list)
    read: Reading | None = None
    """How the user's files were read."""
    unread: UnreadReply | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CUT_SHORT if self.stopped else _EXIT_CODES[self.state]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def about(self) -> str:
        """A few words that tell this run from others in a list."""
        return ""

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def load_report(stored: str) -> Report:
    data = json.loads(stored)
    kind: type[Report] = import_module(f"trueup.domain.reports.{data['kind']}").REPORT
    return kind.model_validate(data)
