"""What a judge may see of a case. Every request is built from this view and from nothing else."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from trueup.domain import transcript
from trueup.domain.case import PICTURES, SHOWN, Case, as_text, nested, structured
from trueup.domain.criterion import Example
from trueup.domain.hiding import has_reply, turns_in, without_truth
from trueup.domain.paths import MISSING, value_at
from trueup.domain.rubric import Rubric
from trueup.domain.scale import BLANKS, folded

View: TypeAlias = Mapping[str, Any]

_STRUCTURED = ("references", "messages", "files")


def visible(case: Case, rubric: Rubric | None, order: str | None = None) -> dict[str, Any]:
    """The work, its input, context and references, and what the rubric names."""
    places = rubric.places if rubric else {}
    view: dict[str, Any] = {}
    for column in (*SHOWN, *(column for column, *steps in places.values() if not steps)):
        if (text := case.text(column)) is not None:
            text = without_truth(column, text, bool(rubric and rubric.by_entry))
            view[column] = structured(text) if column in _STRUCTURED else text
    if "messages" in view:
        view |= _from_chat(turns_in(case.text("messages")), view, _goes_whole(rubric))
    if order in ("ab", "ba"):
        sides = view.get("output_a", ""), view.get("output_b", "")
        view["output_a"], view["output_b"] = sides[::-1] if order == "ba" else sides
    elif "files" not in view:
        view.setdefault("output", "")  # An empty answer is still work to judge.
    for name, (column, *steps) in places.items():
        if steps:
            holder = view.get(column, case.text(column))
            found = value_at(nested(holder) if isinstance(holder, str) else holder, steps)
            view |= {} if found is MISSING else {name: "" if found is None else found}
    return view


def with_own_names(view: View, rubric: Rubric | None) -> dict[str, Any]:
    """Adds each renamed column under the name that the rubric has for it, for code that looks it up."""
    places = rubric.places if rubric else {}
    renamed = {name: column for name, (column, *steps) in places.items() if not steps and column in view}
    return {**view, **{name: view[column] for name, column in renamed.items()}}


def lacks_reply(case: Case, rubric: Rubric | None) -> bool:
    """Whether the work was to be the last reply of a chat that has none."""
    if any(case.text(name) is not None for name in ("output", "output_a")):
        return False
    is_chat = case.text("messages") is not None or ("messages" in case.fields and "output" not in case.fields)
    return is_chat and not has_reply(turns_in(case.text("messages")), _goes_whole(rubric))


def attachments_in(view: View, case: Case) -> list[str]:
    """Lists the kinds of thing in a case that text cannot show, such as `image`."""
    kinds = ["image" for name in PICTURES if folded(case.text(name) or "") not in {*BLANKS, "[]"}]
    for name, value in view.items():
        if name == "messages":
            kinds += [kind for turn in turns_in(case.text(name)) for kind in turn.attachments]
        else:
            kinds += transcript.attachments(nested(value) if isinstance(value, str) else value)
    return list(dict.fromkeys(kinds))


def without_own_example(rubric: Rubric, case: Case, part: View) -> Rubric:
    """An example that was made of this very case, or of the entry being judged, would tell the judge its label."""
    views = (visible(case, rubric), part) if rubric.examples else ()
    others = [example for example in rubric.examples if not any(_is_of(example, view) for view in views)]
    return rubric if len(others) == len(rubric.examples) else rubric.changed(examples=others)


def _from_chat(conversation: list[transcript.Turn], view: View, whole: bool) -> dict[str, str]:
    """Puts the chat where a model judge reads it: into the output, and into the input."""
    if view.keys() & {"output", "output_a"} or not has_reply(conversation, whole):
        # Where the output is one of its replies, what follows may tell how that was taken.
        own = [
            n for n, turn in enumerate(conversation, 1) if (turn.role, turn.text) == ("assistant", view.get("output"))
        ]
        return {"input": _joined(view.get("input"), transcript.whole(conversation[: max(own, default=None)]))}
    if whole:
        return {"output": transcript.whole(conversation)}
    before, reply = transcript.last_reply(conversation)
    return {"output": reply, "input": _joined(view.get("input"), before)}


def _goes_whole(rubric: Rubric | None) -> bool:
    return bool(rubric and rubric.conversation == "whole")


def _joined(*parts: str | None) -> str:
    return "\n".join(part for part in parts if part)


def _is_of(example: Example, view: View) -> bool:
    given = {"input": example.input, "context": example.context, "output": example.output}
    return all(text is None or text.split() == as_text(view.get(name, "")).split() for name, text in given.items())
