"""Which judges hold authority, what the others lack, and the manual stop."""

from dataclasses import dataclass, field

from trueup.domain.access import Action
from trueup.domain.arming import CAPTURE_COMMAND, DEFAULT_STAGE, NO_RUBRIC, stage_key
from trueup.domain.errors import InputError, listed
from trueup.domain.report import Report, load_report
from trueup.features.gate.bindings import configured_judge, configured_rubric, first_scoring_command, scoring_command
from trueup.features.gate.corpus_report import corpus_report, saved_report
from trueup.features.gate.report import Pair, ScoringReport, StatusReport
from trueup.features.gate.standing import standing_pair, standings
from trueup.ledger import armings, attempts, runs, scorings
from trueup.ledger.database import Ledger
from trueup.ledger.schema import judging
from trueup.project.project import Project
from trueup.read.certificate import CERTIFICATE_FILE
from trueup.read.rubric import read_rubric

_UNDOING = "undoing the change arms it again, on the same evidence. To prevent that: trueup disarm"


def status() -> StatusReport:
    """Every stage and rubric that is configured, scored or armed."""
    with Project() as project:
        return _status(project)


def disarm(stage: str | None = None, *, rubric: str | None = None, reason: str | None = None) -> StatusReport:
    """Take a judge's authority away, until its corpus is scored anew. Without `stage`, there must be only one."""
    with Project() as project:
        actor = project.require(Action.DISARM)
        # One that has only lapsed is disarmed too, or restoring its files would bring it back.
        every = [standing.arming for standing in standings(project) if not standing.final]
        chosen = [a for a in every if stage is None or a.binding.stage == stage_key(stage)]
        chosen = [a for a in chosen if rubric is None or _names(rubric, a.binding.rubric, a.binding.rubric_file)]
        choices = listed(" with ".join(arming.binding.pair) for arming in every)
        if not chosen:
            raise InputError(f"no such pair is armed. These are: {choices}" if every else "nothing is armed")
        if len({arming.binding.stage for arming in chosen}) > 1:
            raise InputError(f"say which with --stage. These are armed: {choices}")
        for arming in chosen:
            armings.disarm(project.ledger, arming, "manual", (reason or "").strip() or "disarmed by hand", actor.name)
        report = _status(project)
    report.pairs = [pair for pair in report.pairs if pair.stage == chosen[0].binding.stage]
    if (project.settings.root / CERTIFICATE_FILE).exists():
        report.notes.append("The certificate still arms checkouts that lack this ledger. Renew it: trueup certificate")
    return report


def _names(given: str, *names: str | None) -> bool:
    return given.strip().casefold() in (name.casefold() for name in names if name)


def _status(project: Project) -> StatusReport:
    ledger, held = project.ledger_if_any, standings(project)
    pairs = {standing.arming.binding.pair: standing_pair(standing) for standing in held}
    if ledger:
        for standing in held:
            if not standing.final:
                armings.note_lapse(ledger, standing.arming, standing.reason)
        _add_scorings(project, ledger, pairs)
    for standing in held:
        if not standing.final and standing.bound and standing.arming.binding.change_to(standing.bound.binding):
            pairs[standing.arming.binding.pair].lacks.append(_UNDOING)
    captured = bool(ledger and scorings.all_captures(ledger))
    for stage in dict.fromkeys(
        [*map(stage_key, project.settings.stages), *(attempts.stages(ledger) if ledger else ())]
    ):
        rubric = _rubric_name(project, stage)
        if not any(its.stage == stage and (its.armed or rubric in (None, its.rubric)) for its in pairs.values()):
            pair = Pair(
                stage=stage, rubric=rubric, judge=configured_judge(project, stage), reason="it has not been scored"
            )
            pair.next = first_scoring_command(project, "latest", [stage]) if captured else CAPTURE_COMMAND
            pairs[stage, rubric or NO_RUBRIC] = pair
    report = StatusReport(pairs=[pair for _, pair in sorted(pairs.items())])
    if ledger:
        changes, waiting = armings.history(ledger), attempts.waiting_by_stage(ledger)
        for pair in report.pairs:
            pair.history = [change for change in changes if (change.stage, change.rubric) == (pair.stage, pair.rubric)]
            pair.open_audits = waiting[pair.stage]
    if not pairs:
        report.state = "unmeasured"
        scoring = first_scoring_command(project, "latest", [DEFAULT_STAGE])
        start = scoring if captured else "trueup capture --name NAME --from CASES"
        report.notes.append(f"No stage is set up, scored or armed here. Start with: {start}")
    return report


def _add_scorings(project: Project, ledger: Ledger, pairs: dict[tuple[str, str], Pair]) -> None:
    """What each unarmed pair lacks, by its latest scoring run."""
    seen = set()
    for scoring in scorings.newest(ledger):
        for place, entry in enumerate(scoring.entries):
            if not entry.on_trial or (key := entry.binding.pair) in seen:
                continue
            seen.add(key)
            pair = pairs.setdefault(key, Pair(stage=key[0], rubric=key[1], judge=entry.binding.judge, reason=""))
            if pair.armed:
                continue
            again, saved = scoring_command(project, scoring.corpus, entry.binding), saved_report(ledger, scoring)
            if pair.arming and scoring.started < pair.arming.time:
                drifted = any(
                    c.cause in ("drift", "failed") and c.arming == pair.arming.id for c in armings.history(ledger)
                )
                pair.next = CAPTURE_COMMAND if drifted else again
            elif saved is None:
                pair.reason, pair.next = pair.reason or f"its scoring run {scoring.run} is not complete", again
            else:
                then = next(its for its in saved.pairs if (its.stage, its.rubric) == key)
                checks = saved.results[place].checks.items()
                pair.reason = pair.reason or then.reason
                pair.lacks = [f"{name}: {check.next}" for name, check in checks if check.next] + then.lacks


def _rubric_name(project: Project, stage: str) -> str | None:
    file = configured_rubric(project, stage)
    try:
        return read_rubric(file).name if file else None
    except InputError:
        return file.stem if file else None  # One broken rubric must not hide the other stages.


@dataclass(frozen=True)
class Overview:
    captures: list[scorings.Capture] = field(default_factory=list)
    """Newest first."""
    capture: scorings.Capture | None = None
    corpus: ScoringReport | None = None
    calibration: Report | None = None
    """The latest, where no corpus has been captured."""


def overview(corpus: str | None = None) -> Overview:
    """Of the corpus with this name or id, else of the latest."""
    with Project() as project:
        ledger = project.ledger_if_any
        if (captures := scorings.all_captures(ledger) if ledger else []) or corpus:
            capture = scorings.find_capture(ledger, corpus)
            return Overview(captures, capture, corpus_report(capture.corpus))
        measured = judging.runs.c.kind == "calibration", judging.runs.c.report.is_not(None)
        latest = runs.newest(ledger, *measured, limit=1) if ledger else []
        return Overview(calibration=load_report(latest[0].report or "") if latest else None)
