"""Writes the armings to a file that travels with the code, and checks that file against the code."""

from trueup.domain.errors import InputError
from trueup.features.gate.report import CertificateReport
from trueup.features.gate.standing import Standing, standing_of, standing_pair, standings
from trueup.project.project import Project
from trueup.read.certificate import CERTIFICATE_FILE, certificate_text, read_certificate
from trueup.read.saving import save_text


def certificate() -> CertificateReport:
    """Write `trueup.certificate.json`. A disarmed pair leaves it; one whose files changed stays, and fails `verify`."""
    with Project() as project:
        path, held = project.settings.root / CERTIFICATE_FILE, standings(project)
        armed = {standing.arming.binding.stage for standing in held if standing.armed}
        if not armed and not path.exists():
            raise InputError("nothing is armed, so there is nothing to certify. See what is lacking: trueup status")
        kept = [one for one in held if one.armed or not (one.final or one.arming.binding.stage in armed)]
        save_text(path, certificate_text(sorted((one.arming for one in kept), key=lambda a: a.binding.pair)))
        return _report(str(path), kept, written=True)


def verify_certificate() -> CertificateReport:
    """Fails when a rubric or judge is no longer the one that was measured. It needs no key, ledger or network."""
    with Project() as project:
        if not (path := project.settings.root / CERTIFICATE_FILE).exists():
            raise InputError(f"{path}: there is no certificate. Arm a judge, then run: trueup certificate")
        return _report(str(path), [standing_of(project, arming, None, []) for arming in read_certificate(path)])


def _report(file: str, held: list[Standing], written: bool = False) -> CertificateReport:
    report = CertificateReport(file=file, written=written, pairs=[standing_pair(standing) for standing in held])
    if not held:
        report.state = "unmeasured"
        report.notes.append("The certificate arms nothing.")
    elif not all(standing.armed for standing in held):
        report.state = "fail"
        report.notes.append("Undo the change, or arm the judge again and renew the certificate.")
    return report
