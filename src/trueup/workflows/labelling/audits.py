"""The gate's audit queue, put to a labeller in the same way as drawn cases."""

from trueup.domain.access import Action
from trueup.domain.case import Case
from trueup.domain.labelling import Answer
from trueup.domain.scale import Scale
from trueup.ledger import armings, attempts, labels
from trueup.ledger.rubrics import load_rubric
from trueup.workflows.labelling.desk import Desk, Given, as_shown
from trueup.workflows.project import Project


def next_to_audit(again: bool = False) -> Desk:
    """The oldest open audit or, `again`, the caller's last one, so that they can correct it."""
    with Project() as project:
        member = project.require(Action.LABEL).name
        if (ledger := project.ledger_if_any) is None:
            return Desk(Scale(), None, None, None)
        last = labels.last_audit(ledger, member)
        given = Given(last[0], Answer(member, last[1]), held_out=False) if last else None
        for one in [attempts.find(ledger, last[0])] if again and last else attempts.open_audits(ledger, limit=1):
            versions = [
                its.binding.rubric_version for its in armings.records(ledger, one.stage) if its.id == one.arming
            ]
            rubric = next((load_rubric(ledger, version) for version in versions if version), None)
            case = Case(one.id, attempts.fields_of(ledger, [one.id])[one.id])
            return Desk(Scale(), rubric, as_shown(case, rubric), given)
        return Desk(Scale(), None, None, given)
