from random import Random

import pytest

from trueup.domain.case import Case
from trueup.features.probe.flaws import FLAWS
from trueup.features.probe.material import Material

STEPS = "Unplug the router. Hold the reset button. Wait for the amber light."


def planted(kind, work, seed=0, rubric="", **parts):
    change = FLAWS[kind](Material(Case("a", {}), work, parts, rubric), Random(seed), [])
    return change and change.text


@pytest.mark.parametrize(
    ("kind", "work", "parts"),
    [
        ("changed_number", "It costs $45.", {}),
        ("changed_number", "It costs $45.", {"context": "It costs $450, or 3.45 a day."}),
        ("changed_number", "1. See a.example/45 [2]", {"context": "1 2 45"}),
        ("changed_address", "Mail help@a.example.", {"context": "Mail us."}),
        ("changed_name", "It is kept in Ireland.", {"context": "It is kept abroad."}),
        ("negation", "Gift cards are valid forever.", {"context": "Parcels ship on Monday."}),
        ("negation", "Gift cards are valid forever.", {"input": "Gift cards are valid forever?"}),
        ("negation", "Staff can only repair routers.", {"context": "Staff can only repair routers."}),
        ("dropped_step", "1. Unplug the router\n2. Hold the reset button", {"context": "Routers cost $5."}),
        ("dropped_citation", "It is safe [1].", {"context": "It is safe."}),
        ("invented_claim", "It is Paris.", {"input": "The capital?", "references": "Paris"}),
        ("cut_off", "It is Paris.", {"input": "The capital?"}),
    ],
)
def test_plants_nothing_that_the_judge_could_not_see(kind, work, parts):
    assert planted(kind, work, **parts) is None


@pytest.mark.parametrize(
    ("work", "twin"),
    [
        ("Return labels are free.", "Return labels are not free."),
        ("Climbing ropes cannot be returned.", "Climbing ropes can be returned."),
        ("Our beef isn’t certified halal.", "Our beef is certified halal."),
        ("You can swap proteins.", "You cannot swap proteins."),
        ("We never share passwords.", "We always share passwords."),
    ],
)
def test_negation(work, twin):
    assert planted("negation", work, context=work) == twin


@pytest.mark.parametrize("seed", range(8))
def test_a_changed_detail_is_one_that_the_context_lacks(seed):
    context = "From Tuesday, 2 to 5 boxes go to Oslo for $1,250.50: see https://www.a.example/boxes/all."
    for kind, before, old, after in [
        ("changed_number", "It is $", "1,250.50", " in all."),
        ("changed_address", "See (", "https://www.a.example/boxes/all", ")."),
        ("changed_name", "It goes on ", "Tuesday", "."),
    ]:
        twin = planted(kind, before + old + after, seed, context=context)
        assert twin.startswith(before) and twin.endswith(after)
        assert twin[len(before) : -len(after)] not in context


def test_a_dropped_step_leaves_no_gap_in_the_numbers():
    work = "Do this:\n1. Unplug the router\n2. Hold the reset button\n3. Wait for the amber light\nDone."
    twins = {planted("dropped_step", work, seed, context=STEPS) for seed in range(12)}
    assert twins == {
        "Do this:\n1. Hold the reset button\n2. Wait for the amber light\nDone.",
        "Do this:\n1. Unplug the router\n2. Wait for the amber light\nDone.",
        "Do this:\n1. Unplug the router\n2. Hold the reset button\nDone.",
    }


def test_citations_go_where_the_rubric_asks_for_them():
    work = "Use rows[0], which is safe [1] (Lee, 2020).\nSources: manual.pdf"
    assert planted("dropped_citation", work, rubric="Cite your sources.") == "Use rows[0], which is safe."


def test_a_cut_falls_inside_a_sentence():
    for seed in range(8):
        twin = planted("cut_off", STEPS, seed)
        assert STEPS.startswith(twin + " ") and twin[-1].isalpha()


def test_another_answer_is_never_one_that_would_do():
    def material(name, question, work):
        return Material(Case(name, {}), work, {"input": question})

    own = material("a", "Capital of France?", "Paris is the capital.")
    alike, other = material("b", "Where is the Louvre?", "In Paris."), material("c", "Sum?", "Seven")
    assert FLAWS["other_answer"](own, Random(0), [own, alike]) is None
    assert FLAWS["other_answer"](own, Random(0), [own, alike, other]).text == other.work
