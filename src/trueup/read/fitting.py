"""Fits a rubric to a table of cases: each slot to its column, and a template's answers to the labels."""

from trueup.domain.case import structured
from trueup.domain.hiding import is_entry
from trueup.domain.names import column_name
from trueup.domain.rubric import Place, Rubric, ordinal
from trueup.domain.scale import Scale, number
from trueup.domain.template.stated_scale import asks_for_a_verdict
from trueup.read.column_names import OURS, holds_prose
from trueup.read.nested import column_at
from trueup.read.options import TableOptions
from trueup.read.scales import holds_pairs, infer_scale
from trueup.read.slots import Columns, with_constants, with_places
from trueup.read.table import Table


def fitted(rubric: Rubric, cases: Table, options: TableOptions) -> Rubric:
    """For a judge that is to be asked: refuses a slot that nothing fills."""
    rubric = with_places(with_constants(rubric, options), columns_of(cases, rubric.by_entry), options)
    rubric = _with_answers(_with_work_shown(rubric, cases), cases)
    options.found.rubrics[rubric.name] = rubric
    return rubric


def as_meaning(rubric: Rubric, cases: Table, options: TableOptions) -> Rubric:
    """For recorded verdicts, of which a rubric says only what they mean. Its slots need no columns."""
    return _compared_if_pairs(with_constants(rubric, options), cases)


def columns_of(cases: Table, by_entry: bool) -> Columns:
    def holds(place: Place) -> bool:
        return column_at(cases.frame, "".join((place[0], *(f"[{step}]" for step in place[1:])))) is not None

    own_names = {name: ours for ours, theirs in cases.origins.items() for name in theirs.split(" + ")}
    in_entries = _entry_keys(cases) if by_entry else []
    return Columns(cases.source, [*cases.columns, *in_entries], own_names, holds)


def _entry_keys(cases: Table) -> list[str]:
    lists = (items for text in cases.spellings("output") if isinstance(items := structured(text), list))
    return list({column_name(key): None for items in lists for item in items if is_entry(item) for key in item})


def _with_work_shown(rubric: Rubric, cases: Table) -> Rubric:
    """Where no column is known to be the work, a prompt that places the user's own columns must be showing it."""
    has_work = any(name in cases for name in ("output", "output_a", "messages"))
    if has_work or rubric.is_template or rubric.asked or rubric.examples or not rubric.fit:
        return rubric
    placed = {rubric.places[slot.name][0] for slot in rubric.slots if slot.name in rubric.places}
    unplaced = [name for name in {*cases.columns} - OURS - placed - cases.telltales if holds_prose(cases.frame[name])]
    if placed - OURS and (len(placed) > 1 or not unplaced):
        return rubric.changed(fit=rubric.fit.model_copy(update={"template": True}))
    return rubric


def _with_answers(rubric: Rubric, cases: Table) -> Rubric:
    """A template that declares no answers gives those of the labels, or else those that it asks for in words."""
    if not (rubric.is_template and rubric.fit and _declares_no_answers(rubric)):
        return _compared_if_pairs(rubric, cases)
    if {"output_a", "output_b"} <= {*rubric.named_columns}:
        return rubric.changed(pairwise=True, ties="tie" in infer_scale(cases, None).classes)
    stated = rubric.stated_scale
    if cases.spellings("label"):
        scale = infer_scale(cases, None)
        scores = [value for text in cases.spellings("label") if (value := number(text)) is not None]
        if scale.kind == "ordinal" and stated and stated[0] <= min(scores) and max(scores) <= stated[1]:
            scale = ordinal(stated)
    else:
        scale = ordinal(stated) if stated and not asks_for_a_verdict(rubric.wording) else Scale()
    return rubric if scale == Scale() else rubric.changed(fit=rubric.fit.model_copy(update={"scale": scale}))


def _declares_no_answers(rubric: Rubric) -> bool:
    says_pass = rubric.parse and (rubric.parse.map or rubric.parse.threshold is not None)
    return rubric.answers == Scale() and not (rubric.criteria or says_pass)


def _compared_if_pairs(rubric: Rubric, cases: Table) -> Rubric:
    """A rubric that says nothing of its answers compares, when the cases are pairs."""
    plain = rubric.answers == Scale() and not (rubric.criteria or rubric.parse or rubric.raw)
    return rubric.changed(pairwise=True) if plain and holds_pairs(cases) and "output" not in cases else rubric
