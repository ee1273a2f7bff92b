"""What stands behind the rubric checks: each known issue, each case's scores, and how the scores are spread."""

from trueup.domain.result import CaseScores, IssueMatch, Result
from trueup.render.blocks import Cell, Document, Histogram, Richer, Table, Words
from trueup.render.checks import MARKS
from trueup.render.numbers import counted, decimal, interval, percent

_MOST_ROWS, _MOST_CHARACTERS = 12, 140
_READINGS = {"": "as given", "argmax_": "most probable", "expected_": "probability-weighted"}
_FIT = {"mean_score": "mean", "rmse": "RMSE", "pearson": "Pearson", "spearman": "Spearman", "kendall": "Kendall"}


def grading_blocks(result: Result) -> Document:
    if (grading := result.grading) is None:
        return []
    blocks: Document = [Words(line) for line in (_alarms(result), _status(result)) if line]
    issues = sorted(grading.issues, key=lambda match: (match.key is None, bool(match.detected)))
    blocks += _table([_issue(match) for match in issues], ("known issue", "case", "evidence"), "issue")
    if any(match.key for match in issues):
        blocks.append(Words("To settle or correct a match yourself, run this again with --overrule MATCH=yes or =no."))
    cases = sorted(grading.cases, key=lambda case: (case.role is None, not case.flawed, -(case.range or 0)))
    blocks += _table([_case(case) for case in cases], ("case", "is", "tier", "scores", "range before caps"), "case")
    if len(cases) > 1:
        bands = [f"{band}+" for band in range(len(grading.distribution))]
        table = Table([["cases", *map(str, grading.distribution)]], ("score", *bands))
        drawn = [] if result.breakdown.scores else [_histogram(bands, grading.distribution)]
        blocks.append(Richer(drawn, plain=[table]))
    return blocks


def score_fit_blocks(result: Result) -> Document:
    figures = result.figures
    readings = {start: title for start, title in _READINGS.items() if f"{start}rmse" in figures}
    rows = [[title, *(decimal(figures[start + name]) for name in _FIT)] for start, title in readings.items()]
    return [Table(rows, (f"score (labels average {decimal(figures['mean_label'])})", *_FIT.values()))] if rows else []


def _histogram(bands: list[str], counts: list[int]) -> Histogram:
    ticks = [(100 * (place + 0.5) / len(bands), band) for place, band in enumerate(bands)]
    return Histogram("Cases by score", "", bands, ticks, [(Words("cases"), counts)])


def _alarms(result: Result) -> str:
    value, low, high, clean = map(
        result.figures.get, ("false_alarms", "false_alarms_low", "false_alarms_high", "clean_cases")
    )
    if value is None:
        return (
            "No clean case was judged, so false alarms are unknown: a judge that flags everything would look as good."
        )
    return f"False alarms: {percent(value)} {interval(low, high, percent)} of {counted(int(clean or 0), 'clean case')}."


def _status(result: Result) -> str:
    measured = {"across models": "cross_model_spread", "with the entries shuffled": "shuffled_spread"}
    known = [
        f"{decimal(value)} {how}" for how, name in measured.items() if (value := result.figures.get(name)) is not None
    ]
    lines = [f"The spread is {' and '.join(known)}."] if known else []
    if result.status == "provisional":
        lines.append(
            "To be strong, it must stay within 1.0 across models (add a --judge), or within 0.5 when shuffled."
        )
    return " ".join(lines)


def _table(rows: list[list[Cell]], header: tuple[str, ...], noun: str) -> Document:
    rest = len(rows) - _MOST_ROWS
    more = [Words(f"And {counted(rest, 'more ' + noun)}: --json lists all.", "quiet")] if rest > 0 else []
    return [Table(rows[:_MOST_ROWS], header), *more] if rows else []


def _issue(match: IssueMatch) -> list[Cell]:
    mark = MARKS["unmeasured" if match.detected is None else "pass" if match.detected else "fail"]
    evidence = _short(match.evidence or f"the findings: {' | '.join(match.candidates)}")
    how = f"match {match.key}{', overruled' if match.by == 'overruled' else ''}: " if match.key else ""
    return [Words(f"{mark.text} {_short(match.issue)}", mark.tone), match.case, how + evidence]


def _case(case: CaseScores) -> list[Cell]:
    kind = (case.role or "flawed" * case.flawed).replace("_", " ")
    return [case.id, kind, case.tier, " ".join(decimal(score, 1) for score in case.scores), decimal(case.range)]


def _short(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 1] + "…"
