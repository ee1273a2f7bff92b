"""How a command read the user's files, and the replies that it could not read."""

from pydantic import Field

from trueup.domain.reports.part import Part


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


class Reading(Part):
    tables: list[TableRead] = Field(default_factory=list)
    rubrics: list[RubricRead] = Field(default_factory=list)


class UnreadReply(Part):
    """One of the replies that held no verdict."""

    reply: str
    parse: str | None = None
    """The line of front matter that would read it."""
