"""What a judge may see of a case. Every request is built from this view and from nothing else."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from trueup.domain import transcript
from trueup.domain.case import SHOWN, Case
from trueup.domain.criterion import Example
from trueup.domain.rubric import Rubric
from trueup.judging.hiding import without_truth_in_entries, without_truth_in_messages

View: TypeAlias = Mapping[str, Any]

_STRUCTURED = ("references", "messages", "files")


def visible(case: Case, rubric: Rubric | None, order: str | None = None) -> dict[str, Any]:
    """The work, its input, context and references, and the columns that the rubric names."""
    view: dict[str, Any] = {}
    for column in (*SHOWN, *(rubric.named_columns if rubric else ())):
        value = case.value(column) if column in _STRUCTURED else case.text(column)
        if value is not None:
            view[column] = value
    if "messages" in view:
        view["messages"] = without_truth_in_messages(view["messages"])
    if "messages" in view and not view.keys() & {"output", "output_a"}:
        conversation = transcript.turns(view["messages"])
        if rubric and rubric.conversation == "whole":
            view["output"] = transcript.whole(conversation)
        else:
            before, view["output"] = transcript.last_reply(conversation)
            view["input"] = "\n".join(part for part in (view.get("input"), before) if part)
    elif "messages" in view:
        view.setdefault("input", transcript.whole(transcript.turns(view["messages"])))
    for name in view.keys() & {"output", "output_a", "output_b"}:
        view[name] = without_truth_in_entries(view[name], bool(rubric and rubric.by_entry))
    if order in ("ab", "ba"):
        sides = view.get("output_a", ""), view.get("output_b", "")
        view["output_a"], view["output_b"] = sides[::-1] if order == "ba" else sides
    elif "files" not in view:
        view.setdefault("output", "")  # An empty answer is still work to judge.
    return view


def without_own_example(rubric: Rubric, case: Case, part: View) -> Rubric:
    """An example that was made of this very case, or of the entry being judged, would tell the judge its label."""
    views = (visible(case, rubric), part) if rubric.examples else ()
    others = [example for example in rubric.examples if not any(_is_of(example, view) for view in views)]
    return rubric if len(others) == len(rubric.examples) else rubric.changed(examples=others)


def _is_of(example: Example, view: View) -> bool:
    given = {"input": example.input, "context": example.context, "output": example.output}
    return all(text is None or text.split() == view.get(name, "").split() for name, text in given.items())
