"""The agreement of the people who labelled, on the cases that have several labels."""

from trueup.domain.reports.base import Part


class Labellers(Part):
    cases: int
    labels_a_case: int
    agreement: float
    """The chance that two labels of a case are the same."""
    kappa: float | None
    """None where every label is the same."""
    low: float | None
    high: float | None
    left_out: list[str]
    """Values that are not on the scale."""
