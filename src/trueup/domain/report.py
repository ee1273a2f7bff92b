"""What every report has, how states become an exit code, and the reports that any command may give."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from trueup import registry
from trueup.domain.errors import EXIT_CUT_SHORT
from trueup.domain.redaction import EMPTIED, Redacted

# A provider's error can quote the request. The command writes it to standard error.
_CAUSE_UNSTATED = Redacted(lambda _: "the budget, the provider or an interrupt stopped it")


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, serialize_by_alias=True, validate_by_name=True)


class Weights(Part):
    low: float
    high: float
    effective_cases: float
    """How many equally weighted cases would tell as much."""
    label_shares: dict[str, float] = Field(default_factory=dict)


class TableRead(Part):
    source: str
    holds: str
    """`cases`, `verdicts`, `labels` or `attempts`."""
    rows: int
    columns: dict[str, str] = Field(default_factory=dict)
    """From our name for each column that was used to the user's."""
    unused: list[str] = Field(default_factory=list)
    labels: dict[str, int] = Field(default_factory=dict)
    """The commonest labels, as they were written."""
    unlabelled: int | None = None
    words: dict[str, dict[str, list[str]]] = Field(default_factory=dict)
    """For `label` and `verdict`, the user's own values that `--pass` turned into `pass`, and into `fail`."""
    groups: int | None = None
    weights: Weights | None = None
    left_out: list[str] = Field(default_factory=list)
    hidden: list[str] = Field(default_factory=list)
    """The keys that were taken out of what a judge sees."""


class RubricRead(Part):
    name: str
    template: bool
    """It is sent as it stands, with its slots filled."""
    slots: dict[str, str] = Field(default_factory=dict)
    """From each slot to the column that fills it, or to `a constant`."""
    not_shown: list[str] = Field(default_factory=list)
    """The columns that a judge would usually see, and that the template has no slot for."""
    left_as_written: list[str] = Field(default_factory=list)
    """What looks like a slot, but stands in an example or in code."""
    quoted_cases: int = 0
    """The labelled cases whose work stands in its text, as an example would."""
    unused_settings: list[str] = Field(default_factory=list)


class FilesRead(Part):
    tables: list[TableRead] = Field(default_factory=list)
    rubrics: list[RubricRead] = Field(default_factory=list)


class UnreadReply(Part):
    """One of the replies that held no verdict."""

    reply: Annotated[str, EMPTIED]
    parse: Annotated[str | None, EMPTIED] = None
    """The line of front matter that would read it."""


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
    """Tells the registry its class and its view."""
    run: str | None = None
    state: State = "pass"
    stopped: Annotated[str | None, _CAUSE_UNSTATED] = None
    """Why the run was cut short."""
    spend: Spend = Field(default_factory=Spend)
    notes: list[str] = Field(default_factory=list)
    read: FilesRead | None = None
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
    return registry.report_class(data["kind"]).model_validate(data)


class FirstRequest(Part):
    """Exactly as the judge will get it."""

    case: str
    messages: list[dict[str, str]]
    reply_schema: dict[str, Any] | None = None


class Cost(Part):
    """For a run that does not stop early."""

    judge: str
    calls: int = 0
    if_split: int = 0
    """Those of the calls that a cascade makes only where its first judges differ. The prices count them all."""
    reused: int = 0
    usd: float | None = 0.0
    most_usd: float | None = 0.0
    """If every reply used all the tokens that it may."""
    request: Annotated[FirstRequest | None, Redacted(lambda _: None)] = None


class CostReport(Report):
    kind: str = "cost"
    estimates: list[Cost] = Field(default_factory=list)


class Written(Report):
    kind: str = "written"
    files: list[str] = Field(default_factory=list)
    next: str | None = None
    """A command to try now."""
