"""Each case on which judge and label differ, with the judge's reason."""

from trueup.domain.judgment import CAUSES
from trueup.domain.reports.disagreements import Disagreement, DisagreementReport
from trueup.render.document import Document, Heading, Verbatim, Words
from trueup.render.evidence import marked_texts
from trueup.render.numbers import counted
from trueup.render.pictures import Judged

_MOST_CHARACTERS = 1200


def view(report: DisagreementReport) -> Document:
    blocks: Document = [Heading(f"Judge and label differ on {counted(len(report.errors), 'answer')}")]
    several = len({(error.judge, error.rubric) for error in report.errors}) > 1
    return blocks + [block for error in report.errors for block in case_blocks(error, several)]


def case_blocks(case: Disagreement, name_judge: bool = False) -> Document:
    about = (case.id, case.order, *((case.rubric, case.judge) if name_judge else ()))
    texts = case.shown | ({"the judge's reason": case.reason} if case.reason else {})
    findings = [(its.message * (its.message not in (case.reason or "")), its.quote) for its in case.evidence]
    plain = [Verbatim(_shortened(text), name) for name, text in texts.items()]
    return [
        Heading(" · ".join(filter(None, about)), _difference(case)),
        Judged(marked_texts(case), case.reason, [its for its in findings if any(its)], plain=plain),
    ]


def _difference(error: Disagreement) -> Words:
    if error.verdict is None:
        return Words(f"labelled {error.label}, no verdict: {CAUSES[error.cause or 'not_recorded']}", "unsure")
    return Words(f"labelled {error.label}, judged {error.verdict}", "good" if error.verdict == error.label else "bad")


def _shortened(text: str) -> str:
    over = len(text) - _MOST_CHARACTERS
    return text if over <= 0 else f"{text[:_MOST_CHARACTERS]}… ({over:,} more characters in --json)"
