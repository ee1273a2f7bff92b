"""How figures are written. An unknown one is a dash, never a zero."""

from collections.abc import Callable

UNKNOWN = "–"

Style = Callable[[float | None], str]


def decimal(value: float | None, places: int = 2) -> str:
    return UNKNOWN if value is None else f"{value:z.{places}f}"


def percent(value: float | None, places: int = 0) -> str:
    """Rounding never turns some into none, or most into all."""
    if value is None:
        return UNKNOWN
    asked = places
    while places < 4 and 0 < value < 1 and round(100 * value, places) in (0, 100):
        places += 1
    places = asked if round(100 * value, places) in (0, 100) else places
    return f"{value:z.{places}%}"


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def money(usd: float | None) -> str:
    if usd is None:
        return "cost unknown"
    return f"${usd:,.2f}" if usd == 0 or round(usd, 4) >= 0.01 else "under $0.0001" if usd < 0.0001 else f"${usd:.4f}"


def interval(low: float | None, high: float | None, style: Style = decimal) -> str:
    return "" if low is None or high is None else f"[{style(low)}, {style(high)}]"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
