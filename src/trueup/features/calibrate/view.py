"""The answer first, then each check, then what to do."""

from collections.abc import Iterator, Mapping
from urllib.parse import urlencode

from trueup.domain.judgment import CAUSES
from trueup.domain.report import State, worst
from trueup.domain.result import RUBRIC_CHECKS, CalibrationReport, Result
from trueup.features.calibrate.cheapest_view import cheapest_blocks, price_of
from trueup.features.calibrate.rubric_view import grading_blocks, score_fit_blocks
from trueup.render.blocks import Cell, Command, Document, Folded, Heading, Link, Offline, Served, Table, Words
from trueup.render.charts import check_across, cost_against_kappa, result_figures
from trueup.render.checks import LOOKS, ceiling, check_blocks, figure
from trueup.render.junit_items import Item, check_items, suite_name
from trueup.render.numbers import UNKNOWN, counted, decimal, interval, money, percent

BADGES: Mapping[State, Words] = {
    "pass": Words("READY", "good"),
    "fail": Words("NOT READY", "bad"),
    "unmeasured": Words("NOT PROVEN", "unsure"),
}
_MOST_SHOWN_IN_FULL = 3
_PRICE_OF_LOOKING = "A rubric that you edit after reading them needs other cases to be armed."


def calibration_view(report: CalibrationReport) -> Document:
    results = report.results
    blocks: Document = []
    if len(results) <= _MOST_SHOWN_IN_FULL:
        blocks += [block for result in results for block in _result(result, report)]
    if len(results) > 1:
        blocks += _ranking(results) + _side_by_side(results)
    if len(results) > _MOST_SHOWN_IN_FULL:
        blocks += _in_brief(report)
        one = Command("One in full", f"trueup report {report.run} --where judge=NAME")
        blocks.append(Folded([_result(result, report) for result in results], plain=[one]))
    ceilings = {result.stage: line for result in results if (line := ceiling(result.labellers))}
    blocks += [Words(f"{stage}: {line}" if stage else line) for stage, line in ceilings.items()]
    blocks += [block for found in report.cheapest for block in cheapest_blocks(found, results)]
    if any(map(_has_errors, results)):
        errors = Command("Where judge and labels differ", f"trueup report {report.run} --errors")
        blocks.append(Offline(plain=[errors, Words(_PRICE_OF_LOOKING, "quiet")]))
    return blocks


def _has_errors(result: Result) -> bool:
    labelled = "decided_rows" in result.checks
    return labelled and (result.figures.get("agreement") not in (None, 1) or result.no_verdict > 0)


def cases_page(run: str | None, result: Result) -> str:
    named = {"judge": result.judge, "rubric": result.rubric, "stage": result.stage}
    return f"/runs/{run}/cases?{urlencode({name: text for name, text in named.items() if text is not None})}"


def _side_by_side(results: list[Result]) -> Document:
    """Each result goes by what tells it from the others."""
    parts = [part for part in ("stage", "rubric", "judge") if len({getattr(r, part) for r in results}) > 1]
    ordered = sorted(results, key=lambda result: (result.stage or "", result.rank or len(results) + 1))
    named = [(" · ".join(filter(None, (getattr(r, part) for part in parts))), r) for r in ordered]
    across = [
        block
        for check in ("kappa", "false_fail")
        for block in check_across(check, LOOKS[check].title, ((name, r.checks.get(check)) for name, r in named))
    ]
    return across if "stage" in parts else across + cost_against_kappa(named)


def title(result: Result) -> str:
    return " · ".join(filter(None, (result.stage, result.rubric, result.judge)))


def _badge(result: Result) -> Words:
    """The judge's readiness where there are labels, and the rubric's status where it was graded."""
    badge = BADGES[result.state]
    if result.status is None:
        return badge
    ready = [check.state for name, check in result.checks.items() if name not in RUBRIC_CHECKS]
    return Words(f"{BADGES[worst(ready)].text}, " * bool(ready) + result.status.upper(), badge.tone)


def _result(result: Result, report: CalibrationReport) -> Document:
    size, cases = counted(result.cases, "case"), cases_page(report.run_of(result), result)
    size = size if result.judged == result.cases else f"{result.judged:,} of {size}"
    blocks: Document = [Heading(f"{title(result)} · {size}", _badge(result))]
    if result.checks:
        blocks += check_blocks(result.checks)
    elif result.judged or (result.cases and not result.partial):
        blocks.append(Words(_NO_LABELS))
    lines = (_errors(result), _no_pass_mark(result), _no_verdicts(result), _partial(result, report), *result.notes)
    blocks += [Words(line) for line in lines if line]
    blocks += score_fit_blocks(result) + grading_blocks(result)
    blocks += result_figures(result, cases)
    if _has_errors(result):
        blocks.append(Served(Link("Read the cases where judge and labels differ →", address=cases)))
    return blocks


_NO_LABELS = (
    "No case has a label, so there is nothing to measure the judge against. Add a `label` column (pass or fail) "
    "to about 60 cases, half of them bad ones, or name yours with --map label=COLUMN, or join them with --labels FILE. "
    "`trueup label` picks the cases worth labelling."
)


def _share(result: Result, name: str) -> str:
    value, low, high = (result.figures.get(name + end) for end in ("", "_low", "_high"))
    return f"{percent(value)} {interval(low, high, percent)}"


def _errors(result: Result) -> str | None:
    figures = result.figures
    if figures.get("agreement") is None:
        return None
    parts = [f"The judge agrees with {_share(result, 'agreement')} of the labels."]
    if figures.get("false_pass") is not None:
        bad = percent(figures["prevalence"])
        parts.append(f"{bad} of the work is bad, and the judge passes {_share(result, 'false_pass')} of that.")
    if figures.get("chose_first") is not None:
        parts.append(f"It picks the side shown first {_share(result, 'chose_first')} of the time.")
    return " ".join(parts)


def _no_pass_mark(result: Result) -> str | None:
    if result.scale not in ("classes", "ordinal") or "kappa" not in result.checks or "false_fail" in result.checks:
        return None
    return "No label is known to be good work, so false fails are not measured. Say which are with --pass VALUE."


def _no_verdicts(result: Result) -> str | None:
    causes = "; ".join(f"{CAUSES[cause]} ({count:,})" for cause, count in result.causes.items())
    return f"No verdict in {counted(sum(result.causes.values()), 'answer')}: {causes}." if causes else None


def _partial(result: Result, report: CalibrationReport) -> str | None:
    if not (result.partial and result.judged):
        return None
    if report.stopped:
        return "The figures are partial, and may change when the run is resumed."
    if result.judged < result.cases:
        return "The figures are partial: they rest on a random part of the cases. --full judges them all."
    repeat = result.checks.get("self_consistency")
    return "Only a random part of the cases was judged twice. --full repeats them all." if repeat and repeat.n else None


def _ranking(results: list[Result]) -> Document:
    stages = list(dict.fromkeys(result.stage for result in results))
    ordered = sorted(results, key=lambda result: (stages.index(result.stage), result.rank or len(results) + 1))
    columns: dict[str, list[Cell]] = {
        "#": [str(result.rank or "") for result in ordered],
        "stage": [result.stage or "" for result in ordered],
        "judge": [result.judge for result in ordered],
        "rubric": [result.rubric or "" for result in ordered],
        "cases": [f"{result.judged:,}" for result in ordered],
        "kappa": [_kappa(result) for result in ordered],
        "on common cases": [_common_kappa(result) for result in ordered],
        "false fails": [_check(result, "false_fail") for result in ordered],
        "both orders": [_check(result, "position_bias") for result in ordered],
        "misses": [_known(percent(result.figures.get("false_pass"))) for result in ordered],
        "repeat": [_check(result, "self_consistency") for result in ordered],
        "issues found": [_check(result, "detection") for result in ordered],
        "false alarms": [_known(percent(result.figures.get("false_alarms"))) for result in ordered],
        "spread": [_check(result, "spread") for result in ordered],
        "per 1,000": [_price(result) for result in ordered],
        "": [_badge(result) for result in ordered],
    }
    kept = {name: cells for name, cells in columns.items() if any(cells)}
    rows = [[cell or UNKNOWN for cell in row] for row in zip(*kept.values(), strict=True)]
    ranked = any(result.rank for result in results)
    return [
        Heading("Ranked by kappa on the cases that all were asked" if ranked else "Results"),
        Table(rows, list(kept)),
    ]


def _in_brief(report: CalibrationReport) -> Document:
    """What the table has no room for, and must not hide."""
    results, lines = report.results, []
    for state, word in (("fail", "is not met"), ("unmeasured", "is unmeasured"), ("waived", "is waived")):
        for name, look in LOOKS.items():
            if checks := [r.checks[name] for r in results if name in r.checks and r.checks[name].state == state]:
                advice = {check.note if state == "waived" else check.next for check in checks}
                step = f": {advice.pop()}" if len(advice) == 1 else ""
                lines.append(f"The check on {look.title.lower()} {word} for {len(checks)} of {len(results)}{step}.")
    if not any(result.checks or result.partial for result in results):
        lines.append(_NO_LABELS)
    lines += dict.fromkeys(line for result in results for line in (_partial(result, report), *result.notes) if line)
    return [Words(line) for line in lines]


def _price(result: Result) -> str:
    price = price_of(result)
    return "" if price is None else "~" * (result.figures.get("usd_per_1000") is None) + money(price)


def _known(text: str) -> str:
    return "" if text == UNKNOWN else text


def _check(result: Result, name: str) -> str:
    return _known(figure(name, result.checks[name])) if name in result.checks else ""


def _kappa(result: Result) -> str:
    value = _check(result, "kappa")
    return value and f"{value} {interval(result.checks['kappa'].low, result.checks['kappa'].high)}"


def _common_kappa(result: Result) -> str:
    common = result.figures.get("common_cases")
    fewer = common and common < (result.checks["decided_rows"].n or 0)
    return f"{decimal(result.figures['common_kappa'])} of {common:,.0f}" if fewer else ""


def calibration_tests(report: CalibrationReport) -> Iterator[Item]:
    for result in report.results:
        yield from check_items(suite_name(result.stage, result.rubric, result.judge), result.checks)
