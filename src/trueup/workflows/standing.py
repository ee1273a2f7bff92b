"""Whether an arming holds now. The gate, `status`, `watch` and the certificate all ask here."""

from dataclasses import dataclass

from trueup.domain.arming import Arming, Change
from trueup.domain.errors import InputError
from trueup.ledger import armings, attempts
from trueup.ledger.database import Ledger
from trueup.ledger.rubric_status import last_word
from trueup.read.certificate import CERTIFICATE_FILE, read_certificate
from trueup.workflows.approved_bars import approved
from trueup.workflows.bindings import Bound, as_configured
from trueup.workflows.project import Project


@dataclass(frozen=True)
class Standing:
    arming: Arming
    bound: Bound | None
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
    project: Project, arming: Arming, ledger: Ledger | None, changes: list[Change], from_certificate: bool = False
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
