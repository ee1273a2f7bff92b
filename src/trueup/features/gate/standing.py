"""Whether an arming holds now. The gate, `status`, `watch` and the certificate all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass

from trueup.domain.arming import Arming, ArmingEvent, Binding
from trueup.domain.errors import InputError
from trueup.domain.result import Result
from trueup.features.gate.bindings import OpenBinding, as_configured
from trueup.features.gate.report import Pair
from trueup.ledger import armings, attempts
from trueup.ledger.database import Ledger
from trueup.ledger.rubrics import last_word
from trueup.project.identity import approved
from trueup.project.project import Project
from trueup.read.certificate import CERTIFICATE_FILE, read_certificate


@dataclass(frozen=True)
class Standing:
    arming: Arming
    bound: OpenBinding | None
    """What judges the pair now. None when it cannot be opened."""
    reason: str | None = None
    """Why the arming does not hold."""
    final: bool = False
    """It was disarmed, so that restoring the files does not bring it back."""
    from_certificate: bool = False
    """The ledger does not hold this arming or its evidence."""

    @property
    def armed(self) -> bool:
        return self.reason is None


def standings(project: Project, stage: str | None = None) -> list[Standing]:
    """One for each pair that was ever armed, from the ledger and the certificate."""
    ledger = project.ledger_if_any
    changes = armings.history(ledger, stage) if ledger else []
    recorded = armings.records(ledger, stage) if ledger else []
    latest = {arming.binding.pair: arming for arming in recorded}
    held = {arming.id for arming in recorded}
    found: dict[tuple[str, str], Standing] = {}
    # A checkout of an older commit may match its certificate and not the ledger's latest arming.
    for arming in sorted({a.id: a for a in (*certified(project), *latest.values())}.values(), key=lambda a: a.time):
        if stage in (None, arming.binding.stage):
            standing = standing_of(project, arming, ledger, changes, from_certificate=arming.id not in held)
            older = found.get(arming.binding.pair)
            found[arming.binding.pair] = older if older and older.armed and not standing.armed else standing
    return list(found.values())


def every_arming(project: Project, stage: str) -> list[Arming]:
    """Oldest first, from the ledger and the certificate, whether or not they still hold."""
    known = {arming.id: arming for arming in (*certified(project), *armings.records(project.ledger, stage))}
    return sorted((arming for arming in known.values() if arming.binding.stage == stage), key=lambda a: a.time)


def certified(project: Project) -> list[Arming]:
    path = project.settings.root / CERTIFICATE_FILE
    return read_certificate(path) if path.exists() else []


def standing_of(
    project: Project, arming: Arming, ledger: Ledger | None, changes: list[ArmingEvent], from_certificate: bool = False
) -> Standing:
    bound, shown = None, _as_last_graded(arming, ledger)
    try:
        bound = as_configured(project, arming.binding)
        reason = arming.binding.change_to(bound.binding) or shown.outgrown_by(project.settings)
    except InputError as error:
        reason = f"its rubric or judge cannot be opened: {error}"
    if ledger and not reason and (demands := approved(ledger)):  # Reverting the file must not undo a person's demand.
        reason = shown.outgrown_by(demands)
    if ledger and arming.waived and not reason:
        authors = attempts.vouched_authors(ledger, arming.binding.stage).union(arming.authors)
        reason = "a second author ended the waiver of self_preference" if len(authors) > 1 else None
    if end := armings.disarming_of(arming, changes):
        return Standing(arming, bound, end.reason, True, from_certificate)
    return Standing(arming, bound, reason, False, from_certificate)


def _as_last_graded(arming: Arming, ledger: Ledger | None) -> Arming:
    """A rubric that was strong at the arming may have been found wanting since."""
    version, judge = arming.binding.rubric_version, arming.binding.judge_fingerprint
    graded = last_word(ledger, version, judge) if ledger and version and arming.strong else None
    return arming.model_copy(update={"strong": False}) if graded and graded.data["status"] != "strong" else arming


_OPEN = ("fail", "unmeasured")


def standing_pair(standing: Standing) -> Pair:
    arming, binding = standing.arming, standing.arming.binding
    evidence = f"every check passed on {arming.cases:,} cases of corpus {arming.corpus}, on {arming.time[:10]}"
    return Pair(
        stage=binding.stage,
        rubric=binding.rubric,
        judge=binding.judge,
        armed=standing.armed,
        reason=standing.reason or evidence,
        arming=arming,
    )


def scored_pair(binding: Binding, result: Result, obstacles: Sequence[str], standings: Sequence[Standing]) -> Pair:
    """A pair just after its corpus was scored. An earlier arming, perhaps of another judge, may still hold."""
    held = next((standing for standing in standings if standing.arming.binding.pair == binding.pair), None)
    if held and held.armed:
        return standing_pair(held).model_copy(update={"lacks": list(obstacles)})
    checks = result.checks.items()
    lacks = [f"{name} {'fails' if c.state == 'fail' else 'is unmeasured'}" for name, c in checks if c.state in _OPEN]
    reason = f"not every check passes: {', '.join(lacks)}" if lacks else "no check fails, but something else is lacking"
    reason = "its run was cut short" if result.partial else reason
    return Pair(stage=binding.stage, rubric=binding.rubric, judge=binding.judge, reason=reason, lacks=list(obstacles))
