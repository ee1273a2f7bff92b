"""One person's turn at labelling: the next case, a label, an undo, and a look at the verdict afterwards."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from trueup.domain.access import Action
from trueup.domain.case import SHOWN, Case
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, shown
from trueup.domain.judgment import CAUSES
from trueup.domain.known_issue import KnownIssue
from trueup.domain.labelling import GivenLabel, leading
from trueup.domain.quotes import locate
from trueup.domain.role import HOLDOUT
from trueup.domain.rubric import Rubric
from trueup.domain.scale import UNDECIDED, Scale, folded
from trueup.features.label.label_set import LabelSet
from trueup.judging.view import visible
from trueup.ledger import armings, attempts, labels
from trueup.ledger.frames import store_corpus
from trueup.ledger.rubrics import load_rubric
from trueup.project.leakage import record_exposure
from trueup.project.project import Project

_SECOND_OPINION_EVERY = 5


@dataclass(frozen=True)
class Given:
    case: str
    answer: GivenLabel
    held_out: bool


@dataclass(frozen=True)
class LabelTask:
    """All that a labeller is shown. It holds no verdict."""

    scale: Scale
    rubric: Rubric | None
    case: Case | None
    """With only the fields that the judge sees. None when nothing is left."""
    last: Given | None


@dataclass(frozen=True)
class Revealed:
    verdict: str | None
    reason: str | None


def next_to_label(labelling: str | None = None) -> LabelTask:
    """The earliest case in the draw that needs the caller's label. Asking again gives the same one."""
    with _at_work(labelling) as (project, sheet, member, connection):
        name, version = sheet.labelling.name, sheet.labelling.rubric_version
        desks = labels.on_desks(connection, name)
        open_places = [place for place, answers in enumerate(sheet.answers) if _wants(answers, place, member)]
        taken = {key for other, key in desks.items() if other != member}
        # The case on their desk comes first, so that a reload never swaps the one that they are reading.
        own = [place for place in open_places if sheet.keys[place] == desks.get(member)]
        places = (own or [place for place in open_places if sheet.keys[place] not in taken] or open_places)[:1]
        for place in places:
            labels.hand_to(connection, name, member, sheet.keys[place])
        rubric = load_rubric(project.ledger, version) if version else None
    case = next((as_shown(case, rubric) for case in sheet.corpus.cases(places)), None) if places else None
    return LabelTask(sheet.labelling.scale, rubric, case, _last_given(sheet, member))


def give_label(
    case: str,
    label: str | None,
    *,
    note: str | None = None,
    issues: Sequence[Mapping[str, Any]] = (),
    labelling: str | None = None,
) -> None:
    """Saves a person's label. None says that they cannot decide. Each issue has a `quote` or a `description`."""
    with _at_work(labelling) as (_, sheet, member, connection):
        place, scale = sheet.place_of(case), sheet.labelling.scale
        if (answer := scale.read(label or "")) is None and folded(label or "") not in UNDECIDED:
            raise InputError(f"the label {shown(label)} is not {scale.describe()}")
        _require_open(sheet.answer_by(member, place))
        marked = [_placed(KnownIssue.checked(issue, "known issue"), sheet, place) for issue in issues]
        note = (note or "").strip().encode(errors="replace").decode() or None
        labels.record(connection, "label", sheet.labelling.name, sheet.keys[place], member, answer, note, marked)


def undo_label(case: str, *, labelling: str | None = None) -> GivenLabel:
    """Withdraws the caller's label, and makes the case their next. Returns what they had said."""
    with _at_work(labelling) as (_, sheet, member, connection):
        place = sheet.place_of(case)
        if (answer := sheet.answer_by(member, place)) is None:
            raise InputError(f"you have no label on the case {shown(case)}")
        _require_open(answer)
        labels.record(connection, "undo", sheet.labelling.name, sheet.keys[place], member)
        labels.hand_to(connection, sheet.labelling.name, member, sheet.keys[place])
        return answer


def reveal_verdict(case: str, *, labelling: str | None = None) -> Revealed:
    """The judge's verdict on a case that the caller has labelled. Their label is final from then on."""
    with _at_work(labelling) as (_, sheet, member, connection):
        place = sheet.place_of(case)
        if sheet.answer_by(member, place) is None:
            raise InputError("the verdict is shown only after your label")
        if _held_out(sheet, place):
            raise InputError("this case is held out, so its verdict stays hidden")
        labels.record(connection, "look", sheet.labelling.name, sheet.keys[place], member)
    with Project() as project:
        # All of them, not this one alone: a corpus that lacked just the judge's errors would flatter it.
        tuning = sheet.corpus.frame.filter(sheet.corpus.column("role").ne_missing(HOLDOUT))
        record_exposure(project.ledger, store_corpus(project.ledger, Corpus(tuning)))
    for row in sheet.judgments.filter(id=case).sort("order").iter_rows(named=True):
        return Revealed(row["verdict"], row["reason"] if row["verdict"] else CAUSES.get(row["cause"]))
    return Revealed(None, CAUSES["not_recorded"])


@contextmanager
def _at_work(labelling: str | None) -> Iterator[tuple[Project, LabelSet, str, Connection]]:
    with Project() as project:
        member = project.require(Action.LABEL).name
        sheet = LabelSet.blank(project, labelling)
        with project.ledger.writing() as connection:
            yield project, sheet.as_it_stands(connection), member, connection


def _wants(answers: Sequence[GivenLabel], place: int, member: str) -> bool:
    """Some cases go to a second labeller, to measure agreement, and a tie goes to a third."""
    if any(answer.member == member for answer in answers):
        return False
    return len(answers) < (2 if place % _SECOND_OPINION_EVERY == 0 else 1) or len(leading(answers)) > 1


def _require_open(answer: GivenLabel | None) -> None:
    if answer and answer.final:
        raise InputError("you have seen the judge's verdict on this case, so your label is final")


def _held_out(sheet: LabelSet, place: int) -> bool:
    return bool(sheet.corpus.column("role")[place] == HOLDOUT)


def _last_given(sheet: LabelSet, member: str) -> Given | None:
    own = [(answer, place) for place, its in enumerate(sheet.answers) for answer in its if answer.member == member]
    if not own:
        return None
    answer, place = max(own, key=lambda given: given[0].number)
    return Given(sheet.corpus.frame["id"][place], answer, _held_out(sheet, place))


def as_shown(case: Case, rubric: Rubric | None) -> Case:
    names = (*SHOWN, *(rubric.named_columns if rubric else ()))
    return Case(case.id, {name: text for name in names if (text := case.text(name)) is not None})


def _placed(issue: KnownIssue, sheet: LabelSet, place: int) -> KnownIssue:
    """A quote from the output gets its offsets, unless it stands there twice."""
    output = visible(next(sheet.corpus.cases([place])), None).get("output", "")
    if issue.quote and not issue.end and (span := locate(issue.quote, output)) and output.count(issue.quote) < 2:
        return issue.model_copy(update={"start": span[0], "end": span[1]})
    return issue


def next_to_audit(again: bool = False) -> LabelTask:
    """The oldest open audit or, `again`, the caller's last one, so that they can correct it."""
    with Project() as project:
        member = project.require(Action.LABEL).name
        if (ledger := project.ledger_if_any) is None:
            return LabelTask(Scale(), None, None, None)
        last = labels.last_audit(ledger, member)
        given = Given(last[0], GivenLabel(member, last[1]), held_out=False) if last else None
        for one in [attempts.find(ledger, last[0])] if again and last else attempts.open_audits(ledger, limit=1):
            versions = [
                its.binding.rubric_version for its in armings.records(ledger, one.stage) if its.id == one.arming
            ]
            rubric = next((load_rubric(ledger, version) for version in versions if version), None)
            case = Case(one.id, attempts.fields_of(ledger, [one.id])[one.id])
            return LabelTask(Scale(), rubric, as_shown(case, rubric), given)
        return LabelTask(Scale(), None, None, given)
