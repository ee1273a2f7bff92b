"""Fills the slots of a rubric's texts from a case."""

from typing import Any

from trueup.domain import transcript
from trueup.domain.case import WORK, as_text
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request
from trueup.domain.rubric import Rubric
from trueup.domain.template.slots import Slot, Template
from trueup.judging.view import View


class UnfilledError(InputError):
    """This case lacks something that the prompt has a slot for."""


def template_request(rubric: Rubric, view: View, margins: bool = True) -> Request:
    """Gives a team's own prompt as it was written, with nothing added."""
    system, *earlier, text = (filled(template, rubric, view) for template in rubric.prompt)
    turns = tuple((message.role, content) for message, content in zip(rubric.messages, earlier, strict=True))
    before, after = rubric.origin.margins if margins else ("", "")
    return Request(before + text + after, system, earlier=turns)


def filled(template: Template, rubric: Rubric, view: View) -> str:
    if template.jinja is None:
        return template.filled(lambda slot: _text(slot, rubric, view))
    from trueup.domain.template.jinja import render

    work = [slot.written for slot in template.slots if rubric.places.get(slot.name, ("",))[0] in WORK]
    try:
        return render(template.jinja, {slot.written: _value(slot, rubric, view) for slot in template.slots}, work)
    except InputError as error:
        raise UnfilledError(str(error)) from None


def pointing(template: Template, rubric: Rubric) -> str:
    """Turns slots into pointers to the parts that follow, so that the text is the same for every case."""

    def pointer(slot: Slot) -> str:
        if slot.name in rubric.constants:
            return rubric.constants[slot.name]
        column, *steps = rubric.places[slot.name]
        return f"[the {slot.name if steps else column} part]"

    return template.filled(pointer).strip()


def wording_for_code(rubric: Rubric, view: View) -> str:
    """Gives the rubric as one text, for a judge that writes its own prompt."""
    if rubric.is_template:
        return template_request(rubric, view).as_one_text().strip()

    def with_constants(template: Template) -> str:
        """Its other slots name the fields that stand beside it."""
        return template.filled(lambda slot: rubric.constants.get(slot.name, slot.written)).strip()

    texts = [
        *map(with_constants, rubric.prompt),
        *(f"{name}: {with_constants(q)}" for name, q in rubric.questions.items()),
    ]
    return "\n".join(texts).strip()


def _text(slot: Slot, rubric: Rubric, view: View) -> str:
    value = _value(slot, rubric, view)
    if value and rubric.places.get(slot.name) == ("messages",) and slot.name != "messages":
        value = transcript.whole(transcript.turns(value))
    return repr(as_text(value)) if slot.spec == "!r" else as_text(value)


def _value(slot: Slot, rubric: Rubric, view: View) -> Any:
    if slot.name in rubric.constants:
        return rubric.constants[slot.name]
    column, *steps = rubric.places[slot.name]
    if not steps:
        return view.get(column, "")
    if slot.name not in view:
        raise UnfilledError(f"it has nothing at {slot.written}")
    return view[slot.name]
