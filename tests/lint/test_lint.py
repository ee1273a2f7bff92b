from pathlib import Path

import pytest

import trueup

HEAD = "---\nname: guide-eval\ndescription: Grades a guide.\ndisable-model-invocation: true\n---\n# Guide\n\n"
LOG = """
## Change Log

| Dimension | Weight | Note |
|---|---|---|
| Old | 0.4 | The negative control 20260101-0900 had the nine dimensions. |
"""
LAYOUTS = {
    "table": """## LLM-as-Judge Rubric

| Dimension | Weight | Criteria |
|---|---|---|
| **Accuracy** | 60% | Deduct 1 point for each wrong fact. |
| **Tone (for readers)** | WEIGHT% | RULE |
| Total | 100% | |
""",
    "indented table": """## Process

1. Read the guide.
2. **Grade it.**

   | # | Dimension | Weight | Criteria |
   |---|---|---|---|
   | 1 | **Accuracy** | 0.60 | A wrong fact caps this at 5. |
   | 2 | **Tone** | 0.WEIGHT | RULE |
""",
    "headings": """## LLM-as-Judge Rubric

### Dimension: `accuracy` (weight 0.60)

- 10: every fact is right.

### 2. Tone — WEIGHT%

RULE

## Output
""",
    "list": """## Rubric

1. **Accuracy (weight 0.60).** Are the facts right?
   Each wrong one is a 2-point deduction.
2. **Tone** (WEIGHT%): RULE
""",
    "template": """## Process

For accuracy, deduct 1 for each wrong fact.

Tone. RULE

   ```yaml
   verdict: pass | warn | fail
   dimensions:
     accuracy: { score: <0-10>, weight: 0.60 }  # was weight: 0.5
     tone:
       score: [X
       weight: 0.WEIGHT
   gate: {threshold: 7, weight: 0.3}
   ```
""",
}
ANCHORED = """## Negative control

> measured_on: 2026-08-13

Any revision must score run 20260528-1607 at 3 or less. The live app is mutable.

| rule | covered |
|---|---|
| caps | no |
| duplicates | yes |
"""


def lint(text, name="SKILL.md", severity="error"):
    Path(name).write_text(text)
    lines = text.split("\n")
    return [(its.rule, lines[its.line - 1]) for its in trueup.lint(name).problems if its.severity == severity]


def skill(layout, weight="40", rule="10 = warm, 0 = rude."):
    return HEAD + LAYOUTS[layout].replace("WEIGHT", weight).replace("RULE", rule) + LOG


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_skill_s_dimensions_are_found_in_every_layout(layout):
    assert lint(skill(layout)) == []
    ((rule, line),) = lint(skill(layout, weight="30"))
    assert rule == "weights" and "accuracy" in line.casefold()
    ((rule, line),) = lint(skill(layout, rule="Is it pleasant to read?"))
    assert rule == "no-deduction-rule" and "tone" in line.casefold()


def test_a_stale_count_of_dimensions():
    notes = "Grade all three dimensions.\nIf the 4 dimensions of the form are blank, stop.\nAdd the two dimensions.\n\n"
    found = lint(skill("table").replace("## LLM", notes + "## LLM"), severity="warning")
    assert [line for rule, line in found if rule == "dimension-count"] == ["Grade all three dimensions."]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (ANCHORED, []),
        (ANCHORED.replace("2026-08-13", "2026-13-45"), ["undated-anchor"]),
        (ANCHORED.partition("\n|")[0], ["pointer-anchor"]),
        (ANCHORED.replace(" The live app is mutable.", ""), ["no-notice"]),
        ("## Targets\n\nCalibrated against run 20260528-1607.", ["undated-anchor", "pointer-anchor", "no-notice"]),
        ("## Ground truth\n\nThis rule was added after run 20260722-1341 shipped a hollow bank.", []),
        ("## Access control\n\nCheck who may log in.", []),
        ("## Negative control\n\nSee anchors/guide/thin.yaml.", []),
        ("## Example\n\n```\n## Negative control\nTo be written.\n```", []),
    ],
)
def test_anchors_in_prose_and_provenance(text, rules):
    assert lint(HEAD + text + "\n" + LOG) == [(rule, text.split("\n")[0]) for rule in rules]


SETTINGS = """axes:
  - accuracy
  - persistence
criteria:
  - {name: accuracy, question: How right is it, scale: [0, 10], weight: 0.5, outside_bar: the manual}
  - {name: depth, question: How deep is it, scale: [0, 10], weight: 0.2, levels: {0: none, 10: full}}
  - {name: polite, question: Is it polite, weight: 0.2}
"""


@pytest.mark.parametrize(("name", "text"), [("r.yaml", SETTINGS), ("r.md", f"---\n{SETTINGS}---\nGrade: it: well.")])
def test_settings_are_placed_on_their_lines(name, text):
    lines = SETTINGS.split("\n")
    assert lint(text, name) == [("uncovered-axis", lines[2]), ("weights", lines[3]), ("no-deduction-rule", lines[4])]
    assert lint(text.replace("0.2}", "heavy}"), name) == [("invalid", lines[6].replace("0.2}", "heavy}"))]


@pytest.mark.parametrize(
    ("weights", "sound"), [((60, 40), True), ((2, 1), True), ((0.333, 0.666), True), ((60, 30), False)]
)
def test_weights_may_be_shares_percentages_or_ratios(weights, sound):
    text = "criteria:\n" + "".join(f"- {{name: c{w}, question: Is it, weight: {w}}}\n" for w in weights)
    assert lint(text, "r.yaml") == ([] if sound else [("weights", "criteria:")])


def test_an_anchor_file_that_only_points():
    text = "anchor: thin\nnotice: It can change.\nreadings:\n  - score: 3\n    measured_on: soon\n    artifact_hash: a"
    assert lint(text, "thin.yaml") == [("pointer-anchor", "  - score: 3"), ("undated-anchor", "    measured_on: soon")]


def test_several_files_as_a_hook_passes_them(cli):
    Path("broken.json").write_text('{\n"text": }')
    Path("plain.md").write_text("Is it right?")
    Path("gaps.yaml").write_bytes(b"\xef\xbb\xbf" + SETTINGS.replace("\n", "\r\n").encode())
    ran = cli("lint", "broken.json", "plain.md", "gaps.yaml", "./gaps.yaml")
    places = [line.partition(": error")[0] for line in ran.out.splitlines()]
    assert ran.code == 1
    assert places == [
        "broken.json:2",
        "gaps.yaml:3",
        "gaps.yaml:4",
        "gaps.yaml:5",
        "4 errors and 0 warnings in 3 files.",
    ]
    assert cli("lint", "plain.md").code == 0 and not Path(".trueup").exists()


def test_nothing_to_lint_is_not_a_pass(cli):
    assert (cli("lint").code, cli("lint", ".").code, cli("lint", "missing.md").code) == (2, 2, 2)
    Path("trueup.toml").write_text('rubric = "plain.md"')
    Path("plain.md").write_text("Is it right?")
    Path("anchors/plain").mkdir(parents=True)
    Path("anchors/plain/thin.yaml").write_text("anchor: thin")
    ran = cli("lint", "--json")
    assert (ran.code, ran.json["files"]) == (1, ["plain.md", "anchors/plain/thin.yaml"])
