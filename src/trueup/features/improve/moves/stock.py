"""Changes that need no editor: criteria that suit many kinds of work, guards, references and examples."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from trueup.domain.case import Case, as_text
from trueup.domain.criterion import TOP, Criterion, Example, Guard
from trueup.domain.exchange import Style
from trueup.domain.rubric import Rubric, ordinal
from trueup.domain.scale import number_text
from trueup.domain.template.slots import DOUBLE_BRACES
from trueup.features.improve.moves.revision import (
    Move,
    Revision,
    as_criteria,
    replaced,
    takes_questions,
    takes_tests,
    with_criterion,
)
from trueup.judging.view import visible


class _Question(NamedTuple):
    name: str
    short: tuple[str, ...]
    """For the local judge: the first form whose columns the cases have."""
    prose: str | None
    """For a chat model."""


_ENTAILS = "Premise: %s\nHypothesis: %s\nDoes the premise entail the hypothesis? Answer yes or no."
_QUESTIONS = (
    _Question(
        "entailed_by_references",
        (
            _ENTAILS % ('The answer to "{{input}}" is: {{references}}', 'The answer to "{{input}}" is: {{output}}'),
            _ENTAILS % ("{{references}}", "{{output}}"),
        ),
        "Does the output give what one of the references gives, in any wording, and contradict none of them?",
    ),
    _Question(
        "same_as_a_reference",
        (
            "Question: {{input}}\nCorrect answers:\n{{references}}\n\nProposed answer: {{output}}\n"
            "Does the proposed answer mean the same as one of the correct answers? Answer yes or no.",
        ),
        None,
    ),
    _Question(
        "grounded_in_context",
        (_ENTAILS % ("{{context}}", "{{output}}"),),
        "Does the context support every factual claim that the output makes?",
    ),
    _Question(
        "answers_the_question",
        tuple(
            f'{facts}Question: "{{{{input}}}}"\n\nResponse: "{{{{output}}}}"\n\n'
            f"Does the response {how}answer the question? Answer yes or no."
            for facts, how in (("{{context}}\n\n", "correctly "), ("", ""))
        ),
        "Does the output do what the input asks, in full?",
    ),
)
# Where a case has neither context nor references, its input may be the source, as with a summary.
_FROM_INPUT = _Question("grounded_in_input", (_ENTAILS % ("{{input}}", "{{output}}"),), None)
_TESTS = (
    ("context", Criterion(name="numbers_in_context", in_context=("numbers",))),
    ("context", Criterion(name="addresses_in_context", in_context=("addresses",))),
    ("references", Criterion(name="holds_a_reference", holds_reference=True)),
)
_USE_REFERENCES = (
    "Compare the work with the references. Other wording is fine where the meaning is the same; "
    "count any difference in meaning against it."
)
_LEVELS = (
    "it fails this criterion throughout",
    "two or more faults that matter to its reader",
    "one fault that matters to its reader",
    "only faults that would not matter to its reader",
    "no fault that you can quote or name",
)
_MOST_EXAMPLES, _LONGEST_EXAMPLE = 4, 2000
_GUARD_MARGIN = 0.5


def stock_moves(rubric: Rubric, style: Style, columns: Collection[str]) -> Iterator[Move]:
    """`columns` are the parts that nearly every case shows to a judge."""
    present, local = {criterion.name for criterion in rubric.criteria}, style == "question"
    sourced = "context" in columns or "references" in columns
    if takes_tests(rubric):
        # The local judge is asked the same either way, and as a criterion its question can be weighed.
        base = as_criteria(rubric) if local and takes_questions(rubric) else rubric
        for needs, test in _TESTS:
            if test.name not in present and (needs in columns or (needs == "context" and "input" in columns)):
                yield Move(test.name, [Revision(with_criterion(base, test), f"add the test {test.name}")], free=True)
    for stock in (*_QUESTIONS, *(() if sourced else (_FROM_INPUT,))) if takes_questions(rubric) else ():
        short = next((form for form in stock.short if set(DOUBLE_BRACES.findall(form)) <= set(columns)), None)
        if short and stock.name not in present and (question := short if local else stock.prose):
            yield _question_move(rubric, Criterion(name=stock.name, question=question), local)
    if "references" in columns and not (local or rubric.is_template) and "reference" not in rubric.wording.casefold():
        told = rubric.changed(text=f"{rubric.text}\n\n{_USE_REFERENCES}".strip())
        yield Move("references", [Revision(told, "tell the judge to compare with the references")])
    if rubric.scored:
        yield Move("guard", list(_guarded(rubric)), free=True)


def _question_move(rubric: Rubric, criterion: Criterion, local: bool) -> Move:
    revisions = [Revision(with_criterion(rubric, criterion), f"add the criterion {criterion.name}")]
    if local and not rubric.asked and not rubric.scored:
        base = as_criteria(rubric)
        instead = replaced(base, base.criteria[0].name, criterion).changed(text=rubric.text)
        revisions.insert(0, Revision(instead, f"ask {criterion.name} in place of the one broad question"))
    return Move(criterion.name, revisions)


def _guarded(rubric: Rubric) -> Iterator[Revision]:
    lines = rubric.lines
    cap = max(0.0, (lines.passing if lines.warn is None else lines.warn) - _GUARD_MARGIN)
    guards = [Guard(cap=cap, same_error=2), *(Guard(cap=cap, below=TOP / 2, criterion=n) for n in rubric.weights)]
    for guard in guards:
        yield Revision(rubric.changed(guards=[*rubric.guards, guard]), f"add a guard: {guard.describe()}")


def example_moves(rubric: Rubric, style: Style, misjudged: Sequence[Case]) -> Iterator[Move]:
    """Shows a chat judge a few short cases that it got wrong, with the right verdicts."""
    if style != "chat" or rubric.is_template or rubric.pairwise or rubric.examples:
        return
    examples: list[Example] = []
    for case in misjudged:
        view = visible(case, rubric)
        parts = {name: as_text(view[name]) for name in ("input", "context", "references", "output") if view.get(name)}
        if "output" in parts and sum(map(len, parts.values())) <= _LONGEST_EXAMPLE and len(examples) < _MOST_EXAMPLES:
            examples.append(Example.model_validate(parts | {"verdict": case.text("label")}))
    if examples:
        edit = f"show the judge {len(examples)} of its errors, corrected"
        yield Move("examples", [Revision(rubric.changed(examples=examples), edit)])


def level_moves(rubric: Rubric) -> Iterator[Move]:
    """A judge that is told only the ends of a scale places the same work differently each time."""
    if bare := {c.name: _levels(*c.scale) for c in rubric.asked if c.scale and not c.levels}:
        criteria = [c.model_copy(update={"levels": bare.get(c.name, c.levels)}) for c in rubric.criteria]
        edit = f"say what earns each score of {', '.join(bare)}"
        yield Move("levels", [Revision(rubric.changed(criteria=criteria), edit)])


def _levels(low: float, high: float) -> dict[str, str]:
    """On a short scale of whole numbers two levels fall on one score, which keeps the milder."""
    places = np.linspace(low, high, len(_LEVELS))
    scores = np.ceil(places) if ordinal((low, high)).classes else places
    return {number_text(float(score)): level for score, level in zip(scores, _LEVELS, strict=True)}
