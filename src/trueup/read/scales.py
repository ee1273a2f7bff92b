"""Tells the scale from the labels and verdicts, for a run without a rubric."""

from collections.abc import Sequence

from trueup.domain.errors import InputError, listed
from trueup.domain.judgment import WARN
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PAIR_WORDS, PASS_FAIL_WORDS, UNDECIDED, Scale, folded, number
from trueup.read.table import Table

MOST_CLASSES = 100


def infer_scale(cases: Table, verdicts: Table | None) -> Scale:
    labels = _words(cases, "label")
    given = _words(verdicts, "verdict") if verdicts else {}
    if holds_pairs(cases) or (verdicts and "order" in verdicts and labels.keys() & {"a", "b"}):
        return Scale("pairwise", ("a", "b", "tie") if "tie" in labels | given else ("a", "b"))
    if not labels and given.keys() == {WARN}:
        return Scale()
    scores = _words(verdicts, "score") if verdicts and not given else {}
    words = labels or given or scores
    # Stray values beside pass/fail words are faults, so only numbers in a `score` column can outvote 0 and 1.
    is_pass_fail = words.keys() <= PASS_FAIL_WORDS.keys() or (words.keys() >= {"0", "1"} and not scores)
    if is_pass_fail or any(word in PASS_FAIL_WORDS and not word.isdigit() for word in words):
        return Scale()
    if 2 * sum(number(word) is not None for word in words) > len(words):
        return Scale("ordinal", ())
    if len(words) > MOST_CLASSES:
        raise InputError(f"{cases.source}: the labels read as free text, not classes: {listed(words, 3)}")
    if "na" in map(folded, cases.spellings("label")):
        raise InputError(
            f"{cases.source}: the label 'NA' could be a class, or no label. "
            "Give a rubric with `classes`, which says which."
        )
    shared = {word: text for word, text in given.items() if words.keys() & given.keys()}
    return Scale("classes", tuple((shared | words if len(shared) <= MOST_CLASSES else words).values()))


def holds_pairs(cases: Table) -> bool:
    return all(side in cases for side in PAIR_WORDS if side.startswith("output"))


def _words(table: Table, column: str) -> dict[str, str]:
    """From each folded value to its first spelling."""
    words: dict[str, str] = {}
    for text in table.spellings(column):
        words.setdefault(folded(text), text.strip())
    return {word: text for word, text in words.items() if word not in UNDECIDED}


def fitted(rubric: Rubric, cases: Table) -> Rubric:
    """A rubric that says nothing of its answers compares, when the cases are pairs."""
    plain = rubric.answers == Scale() and not (rubric.criteria or rubric.parse or rubric.raw)
    return rubric.changed(pairwise=True) if plain and holds_pairs(cases) and "output" not in cases else rubric


def scale_of(rubrics: Sequence[Rubric], cases: Table, verdicts: Table | None = None) -> Scale:
    if len({rubric.answers for rubric in rubrics}) > 1:
        raise InputError("the rubrics of one run must allow the same answers. Run them apart, with --where stage=NAME.")
    return rubrics[0].answers if rubrics else infer_scale(cases, verdicts)
