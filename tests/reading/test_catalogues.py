"""However a catalogue is typed, each flaw belongs to its own artifact and keeps its detection target."""

from pathlib import Path

import pytest

from trueup import InputError
from trueup.read.known_issues import read_catalogue

FIRST = "## One (a.md)\n- Too long.\n\n"
TARGET = "Detection target: tone capped at 4"


def issues(second):
    Path("known-issues.md").write_text(FIRST + second, encoding="utf-8")
    return {section.file: section.issues for section in read_catalogue(Path("known-issues.md"))}


@pytest.mark.parametrize(
    "second",
    [
        f"## Two (b.md)\n- Rude. {TARGET}\n",
        f"##Two (b.md)\n• Rude. {TARGET}\n",
        f" ## Two (b.md) ##\n-Rude. {TARGET}\n",
        f"Two (b.md)\n---\n- [ ] Rude. {TARGET}\n\n* * *\n",
        f"**Two (b.md)**\n\u2013 Rude.\n\xa0\xa0{TARGET}\n",
        f"## Two (b.md)\n- Rude.\n- {TARGET}\n",
        f"## Two (b.md)\n1. Rude.\n\n{TARGET}\n",
    ],
)
def test_every_typing_gives_the_same_issues(second):
    assert issues(second) == {
        "a.md": [{"description": "Too long."}],
        "b.md": [{"description": "Rude.", "criterion": "tone", "cap": "4"}],
    }


@pytest.mark.parametrize("flaw", [f"Rude. {TARGET}", "| Flaw | Detection target |\n|---|---|\n| Rude | cap 4 |"])
def test_a_flaw_outside_a_list_is_not_passed_over(flaw):
    with pytest.raises(InputError, match="line 5: a detection target outside a list"):
        issues(f"## Two (b.md)\n{flaw}\n")


@pytest.mark.parametrize("rest", ["-rf on home.", "  -v twice.", "\u2014 and rudely.", "  # a comment", "  ## Notes"])
def test_a_flaws_second_line_stays_with_it(rest):
    found = issues(f"## Two (b.md)\n- Runs rm\n{rest}\n- Rude.\n")["b.md"]
    assert found == [{"description": f"Runs rm {rest.strip()}"}, {"description": "Rude."}]


@pytest.mark.parametrize("words", ["Each flaw has a detection target: the least to find.", "Found in review.\n---"])
def test_words_before_the_list_change_nothing(words):
    assert issues(f"## Two (b.md)\n\n{words}\n- Rude.\n")["b.md"] == [{"description": "Rude."}]
