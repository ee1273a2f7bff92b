"""The labellers' agreement, in a sentence."""

from trueup.domain.reports.labellers import Labellers
from trueup.render.numbers import counted, decimal, interval, percent


def ceiling(labellers: Labellers | None) -> str | None:
    if labellers is None:
        return None
    found = (
        f"Labellers agree with each other {percent(labellers.agreement)} of the time, "
        f"on {counted(labellers.cases, 'case')} with several labels."
    )
    if labellers.kappa is not None:
        kappa = f"{decimal(labellers.kappa)} {interval(labellers.low, labellers.high)}"
        found += f" Their kappa, {kappa}, is about the ceiling for any judge."
    if labellers.left_out:
        found += f" Left out of human_labels, as off the scale: {', '.join(labellers.left_out)}."
    return found
