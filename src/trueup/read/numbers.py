"""`1,234` and `1.234`, which mean a thousand in one country and a fraction in another."""

import re
from collections.abc import Callable

import polars as pl

from trueup.domain.errors import InputError, shown
from trueup.domain.scale import DECIMAL_COMMA, number
from trueup.read.cells import ROW

_NUMERIC = re.compile(r"label|verdict|score|before_caps|weight|usd|out_of|p\d{1,3}")
_EITHER = r"^\s*[-+]?[1-9]\d{{0,2}}[{}]\d{{3}}\s*$"
_GROUPED = re.compile(r"(?![^.,]*[.,]\d{3}$)([1-9]\d{0,2}([\s'.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def large_number(text: str) -> float | None:
    """Also with marks between its thousands, where they cannot be a decimal mark: `1,250.5`, `1 250`."""
    grouped = _GROUPED.fullmatch(text.strip())
    return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}") if grouped else number(text)


def with_decimal_points(frame: pl.DataFrame, fault: Callable[[int, str], InputError]) -> pl.DataFrame:
    """A decimal comma elsewhere in the table settles `1,234`, and puts `1.234` in doubt."""
    columns = [column for column in frame if _NUMERIC.fullmatch(column.name)]
    if not (with_commas := [column for column in columns if column.str.contains(",", literal=True).any()]):
        return frame
    decimal = any(column.str.contains(rf"^\s*(?:{DECIMAL_COMMA.pattern})\s*$").any() for column in with_commas)
    for column in columns:
        if (doubtful := column.str.contains(_EITHER.format("." if decimal else ","))).any():
            raise fault(
                frame[ROW].filter(doubtful)[0],
                f"{column.name} {shown(column.filter(doubtful)[0])} could be a fraction or over a thousand. "
                "Write numbers with one kind of decimal mark, as in 1.5, and none between thousands.",
            )
    return frame.with_columns(
        column.str.replace(",", ".", literal=True).zip_with(column.str.contains(_EITHER.format(",")), column)
        for column in with_commas
    )
