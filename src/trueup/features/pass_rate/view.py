"""The share of work that people would pass."""

from trueup.features.pass_rate.report import PassRate, PassRateReport, Rate
from trueup.render.blocks import Document, Heading, Table, Words
from trueup.render.numbers import counted, interval, percent, whole


def pass_rate_view(report: PassRateReport) -> Document:
    return [block for result in report.results for block in _result(result)]


def _result(result: PassRate) -> Document:
    title = " · ".join(name for name in (result.stage, result.judge, result.rubric) if name)
    badge = Words(f"{_tenths(result.pass_rate.value)} PASS") if result.pass_rate else Words("NOT MEASURED", "unsure")
    rates = (
        ("true pass rate", result.pass_rate, "label"),
        ("the judge alone", result.judge_rate, "verdict"),
        ("the labels alone", result.label_rate, "label"),
    )
    blocks: Document = [Heading(title, badge)]
    if rows := [_row(name, rate, unit) for name, rate, unit in rates if rate]:
        blocks.append(Table(rows, ("", "rate", "90% interval", "from")))
    if result.no_verdict:
        blocks.append(Words(f"The judge gave no verdict on {whole(result.no_verdict)} of the cases. They still count."))
    return [*blocks, Words(f"{result.next[0].upper()}{result.next[1:]}.")] if result.next else blocks


def _row(name: str, rate: Rate, unit: str) -> list[str]:
    return [name, _tenths(rate.value), interval(rate.low, rate.high, _tenths), counted(rate.n, unit)]


def _tenths(value: float | None) -> str:
    return percent(value, 1)
