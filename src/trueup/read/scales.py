"""Tells the scale from the labels and verdicts, for a run without a rubric."""

from collections.abc import Sequence

from trueup.domain.errors import InputError, listed
from trueup.domain.judgment import WARN
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS, PASS_FAIL_WORDS, UNDECIDED, Scale, folded, number, pass_or_fail
from trueup.read.passing import MOST_STRAYS, is_two_valued, which_passes, word_counts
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
    if _are_a_known_pair(word_counts(cases.frame["label"]) if labels else dict.fromkeys(words, 1)):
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
    classes = shared | words if len(shared) <= MOST_CLASSES else words
    # Beside good and bad, a third class does not make false fails go away.
    known = {word: pass_or_fail(word) for word in words}
    passing = [classes[word] for word in words if known[word] == PASS and FAIL in known.values()]
    return Scale("classes", tuple(classes.values()), passing=frozenset(passing))


def require_good_and_bad(scale: Scale, rubrics: Sequence[Rubric], cases: Table, verdicts: Table | None) -> None:
    """Refuses two labels of which we cannot tell the good one: as mere classes, they would escape `false_fail`."""
    declared = any(not (rubric.fit and rubric.fit.scale) for rubric in rubrics)
    if declared or scale.kind not in ("classes", "ordinal") or "label" not in cases:
        return
    counts, spellings = word_counts(cases.frame["label"]), _words(cases, "label")
    answers = _words(verdicts, "verdict") | _words(verdicts, "score") if verdicts else {}
    if scale.kind == "ordinal" and len(counts.keys() | answers.keys()) > 2:
        return
    if is_two_valued(counts):
        raise which_passes(cases.labels or cases, [spellings[word] for word in list(counts)[:2]])


def holds_pairs(cases: Table) -> bool:
    return "output_a" in cases and "output_b" in cases


def _are_a_known_pair(counts: dict[str, int]) -> bool:
    """Such as good and bad. A few strays among them are faults, and make no third class."""
    known = {word: count for word, count in counts.items() if number(word) is None and pass_or_fail(word)}
    one_sided = len({pass_or_fail(word) for word in known}) < min(len(counts), 2)
    return not one_sided and sum(known.values()) >= (1 - MOST_STRAYS) * sum(counts.values())


def _words(table: Table, column: str) -> dict[str, str]:
    """From each folded value to its first spelling."""
    words: dict[str, str] = {}
    for text in table.spellings(column):
        words.setdefault(folded(text), text.strip())
    return {word: text for word, text in words.items() if word not in UNDECIDED}


def scale_of(rubrics: Sequence[Rubric], cases: Table, verdicts: Table | None = None) -> Scale:
    if len({rubric.answers for rubric in rubrics}) > 1:
        raise InputError("the rubrics of one run must allow the same answers. Run them apart, with --where stage=NAME.")
    return rubrics[0].answers if rubrics else infer_scale(cases, verdicts)
