"""A captured corpus as the ledger holds it: its checks, runs and spend. It can be read while scoring goes on."""

from trueup.domain.arming import Binding
from trueup.domain.report import load_report, worst
from trueup.domain.result import Result
from trueup.features.gate.bindings import first_scoring_command, scoring_command
from trueup.features.gate.report import ScoringReport, ScoringRow
from trueup.features.gate.standing import standing_pair, standings
from trueup.ledger import runs, scorings
from trueup.ledger.claims import is_held
from trueup.ledger.database import Ledger
from trueup.ledger.schema import enforcing, judging
from trueup.project.project import Project

_STAGES: dict[str, list[str]] = {}


def corpus_report(corpus: str | None = None) -> ScoringReport:
    """The latest scoring by each judge and rubric, of the corpus with this name or id, else of the latest."""
    with Project() as project:
        capture = scorings.find_capture(project.ledger_if_any, corpus)
        ledger, held = project.ledger, {standing.arming.binding.pair: standing for standing in standings(project)}
        scored = scorings.newest(ledger, enforcing.scorings.c.corpus == capture.corpus)
        going = {scoring.job for scoring in scored if is_held(ledger, scoring.job)}
        its_runs = {run.id: run for run in runs.newest(ledger, judging.runs.c.corpus == capture.corpus)}
        own = [run for scoring in scored for run in (scoring.run, scoring.repeat) if run]
        completed = [run for run in own if its_runs[run].status == "complete"]
        report = ScoringReport(corpus=capture.corpus, name=capture.name, description=capture.description)
        if scored:
            report.command = scoring_command(project, capture.corpus, scored[0].entries[0].binding)
        else:
            report.command = first_scoring_command(project, capture.corpus, _stages(ledger, capture.corpus))
        report.spend = scorings.spend_of(ledger, completed)
        if unfinished := [run for run in own if run not in completed]:
            report.unfinished_spend = scorings.spend_of(ledger, unfinished)
        states = []
        for scoring in scored:
            last, saved = its_runs[scoring.repeat or scoring.run], saved_report(ledger, scoring)
            report.run, report.scoring_run = report.run or last.id, report.scoring_run or scoring.run
            status = "interrupted" if last.status == "running" and scoring.job not in going else last.status
            progress = dict(enumerate(scorings.progress_of(ledger, last.id)))
            for place, entry in enumerate(scoring.entries):
                binding = entry.binding
                if any((*binding.pair, binding.judge) == (row.stage, row.rubric, row.judge) for row in report.runs):
                    continue
                result = saved.results[place] if saved else None
                row = _row(ledger, scoring, binding, result, completed, status)
                row.done, row.total = progress.get(place, (0, 0))
                report.runs.append(row)
                report.results += [result] if result else []
                if entry.on_trial and all((pair.stage, pair.rubric) != binding.pair for pair in report.pairs):
                    states.append(result.state if result else "unmeasured")
                    report.pairs += [p for p in (saved.pairs if saved else ()) if (p.stage, p.rubric) == binding.pair]
        # What a run armed may have been disarmed since.
        report.pairs = [
            standing_pair(held[key]) if (key := (p.stage, p.rubric or "")) in held else p for p in report.pairs
        ]
        report.state = worst(states)
        return report


def saved_report(ledger: Ledger, scoring: scorings.Scoring) -> ScoringReport | None:
    """That of the scoring's run or its repeat, whichever last came to its end."""
    own = runs.newest(ledger, judging.runs.c.id.in_([scoring.run, scoring.repeat or scoring.run]))
    if not (ended := [run for run in own if run.status == "complete"]):
        return None
    report = load_report(max(ended, key=lambda run: run.finished or "").report or "")
    assert isinstance(report, ScoringReport)
    return report


def _stages(ledger: Ledger, corpus: str) -> list[str]:
    """Read once, as the Quality page asks every second and a corpus never changes."""
    if corpus not in _STAGES:
        from trueup.ledger.frames import load_corpus  # `status` otherwise needs no polars.

        _STAGES[corpus] = load_corpus(ledger, corpus).column("stage").unique().to_list()
    return _STAGES[corpus]


def _row(
    ledger: Ledger,
    scoring: scorings.Scoring,
    binding: Binding,
    result: Result | None,
    completed: list[str],
    status: str,
) -> ScoringRow:
    own = [run for run in (scoring.run, scoring.repeat) if run in completed]
    paid = judging.subtotals.c
    return ScoringRow(
        stage=binding.stage,
        rubric=binding.rubric,
        judge=binding.judge,
        scoring_run=scoring.run,
        repeat_run=scoring.repeat,
        status=status,
        models=result.models if result else [],
        spend=scorings.spend_of(ledger, own, paid.stage == binding.stage, paid.judge == binding.judge),
    )
