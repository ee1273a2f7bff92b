"""However a rubric, a catalogue or a verdict file is damaged, it is read or refused with a message."""

import json
import random
import re
from pathlib import Path

import pytest

from trueup import InputError
from trueup.read.known_issues import read_catalogue
from trueup.read.options import TableOptions
from trueup.read.rubric import parse_rubric, rubric_text
from trueup.read.verdict_files import read_verdicts

SETTINGS = """\
axes: [accuracy]
criteria:
  - name: accuracy
    weight: 70%
    question: Is it right?
    scale: [0, 10]
    levels: {10: all right, 0: all wrong}
    deductions: [{error: wrong fact, points: 1, ceiling: 7}]
  - {name: cites, weight: 0.3, pattern: 'a{2}', contains: [x]}
guards: [{same_error: 2, cap: 8.5}]
tiers: {pass: 7, warn: 5}
"""
SKILL = """\
---
name: guide-eval
tiers: {pass: 7, warn: 5}
---
## LLM-as-Judge Rubric

| Dimension | Weight |
|---|---|
| Steps | 60% |
| Tone | 40% |

### Steps (weight 0.6)
### Tone (40%)

1. **Steps** (60%) are all there.
2. **Tone** (40%) is kind.

```yaml
dimensions:
  steps: { score: <0-10>, weight: 0.6 }
  tone: { weight: 0.4 }
```
"""
RUBRICS = {
    "scored.yaml": SETTINGS,
    "scored.md": f"---\n{SETTINGS}---\nAnswers to customers.",
    "raw.md": "---\nraw: true\nparse: {pattern: '(\\d+)', threshold: 7}\nscale: [0, 10]\n---\nRate {{output}}.",
    "classes.json": json.dumps({"text": "Sort it.", "classes": ["safe", "block"], "passing": ["safe"]}),
    "SKILL.md": SKILL,
}
CATALOGUE = """\
# Known issues

## First run (bot.md)

- **[factual]** Wrong hours in entries 4-6 and 9.
  Detection target: 1-point Accuracy deduction per occurrence; `[WARN] wrong hours`.
- No source in 3 of 26 entries. Detection target: Sources capped at 5.
"""
VERDICT = """\
skill: bot-eval
capture_path: bot.md
ran_at: 2026-05-01T10:00:00Z
overall_score: 8.5
verdict: pass
dimensions: {accuracy: {score: 8, weight: 0.6}, sources: {score: 9, weight: 0.4}}
auto_surfaced: [{severity: WARN, message: Wrong hours, start: 1, end: 5}]
"""
ODD = [
    *("", " ", "\n", "\t", "\0", "\ufeff", "\u2028", "- ", "# ", "---\n", "```", "|", ":", "'", '"', "\\", "(", "["),
    *("{{", "{}", "[]", "[[]]", "null", "true", "&a", "*a", "!!set", "<<", "?", "%", "_", "²", "٣", "0", "-1", "11"),
    *("1e999", ".nan", ".inf", "9" * 400, "9" * 5000, "2026-13-45", '"\\ud800"', "(?<", "name", "criteria"),
]


def damaged(text, count):
    dice = random.Random(text)
    pieces = re.findall(r"[\w.]+|\s+|.", text)
    words = [place for place, piece in enumerate(pieces) if piece[0].isalnum()]
    numbers = [place for place in words if pieces[place][0].isdigit()] or words
    for _ in range(count):
        changed = list(pieces)
        for _ in range(dice.randint(1, 2)):
            changed[dice.choice(dice.choice([range(len(pieces)), words, numbers]))] = dice.choice(ODD)
        yield "".join(changed)


def assert_read_or_refused(read, text, count=100):
    outcomes = set()
    for version in damaged(text, count):
        try:
            read(version)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
        except Exception as error:
            error.add_note(repr(version)[:1000])
            raise
    assert outcomes == {"read", "refused"}


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize("name", RUBRICS)
def test_a_rubric_that_is_read_can_be_written_and_read_back(name):
    def read(text):
        rubric = parse_rubric(text, Path(name))
        assert parse_rubric(rubric_text(rubric, Path("copy.json")), Path("copy.json")).version == rubric.version
        assert not rubric.scored or sum(rubric.weights.values()) == pytest.approx(1)

    assert_read_or_refused(read, RUBRICS[name])


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def test_a_catalogue():
    assert_read_or_refused(lambda text: read_catalogue(saved("known-issues.md", text)), CATALOGUE)


def test_a_verdict_file():
    assert_read_or_refused(lambda text: read_verdicts(saved("run.yaml", text), TableOptions(), ["bot.md"]), VERDICT)
