"""Drafts a skill's scenarios, for its author to approve."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import yaml

from trueup.domain.errors import InputError
from trueup.domain.report import Written
from trueup.features.skill import reading as skill_reading
from trueup.features.skill.scenarios import (
    BLANK,
    EVALS,
    FEWEST_ITEMS,
    MOST_ITEMS,
    SCENARIOS,
    Item,
    Scenario,
    Tier,
    parse_skill,
    read_suite,
    skill_path,
    tier_named,
)
from trueup.project.project import JudgeSource, Project
from trueup.project.run import Run, RunSettings
from trueup.project.writers import open_writer
from trueup.read.saving import save_text
from trueup.read.text import read_text


def skill_init(
    target: str | PathLike[str] = ".",
    executor: JudgeSource | None = None,
    *,
    stakes: str | None = None,
    budget: float | None = None,
) -> Written:
    """Write `scenarios.yaml` beside the skill: drafted by `executor`, else from its evals, else as a blank form."""
    path, tier = skill_path(target), tier_named(stakes or "standard")
    skill, remarks = parse_skill(read_text(path), path)
    out, evals = path.parent / SCENARIOS, path.parent / EVALS
    if out.exists():
        raise InputError(f"{out}: exists, and was kept as it is")
    report = Written(notes=remarks)
    with Project() as project:
        if executor:
            writer = open_writer(project, executor)
            with Run(project, report.kind, str(path), RunSettings(budget)) as run:
                (drafted,) = run.runner.run([skill_reading.draft(writer, skill, tier)])
                if drafted and drafted.value:
                    _save(out, tier, drafted.value, path, report)
                elif drafted:
                    report.state = "unmeasured"
                    report.notes.append(f"{drafted.fault}.")
                return run.finish(report)
        given = read_suite(evals, path, project.settings.root, tier.name).suite.scenarios if evals.exists() else ()
    _save(out, tier, given, path, report)
    return report


def _save(out: Path, tier: Tier, given: Sequence[Scenario], target: Path, report: Written) -> None:
    spare, entries = list(given), []
    for kind in tier.kinds:
        scenario = next((s for s in spare if s.kind == kind), Scenario("", kind, BLANK, ()))
        spare = [other for other in spare if other is not scenario]
        blanks = [Item(BLANK, place < tier.critical) for place in range(len(scenario.checklist), FEWEST_ITEMS)]
        entry = {"kind": kind, "prompt": scenario.prompt, "expected": scenario.expected, "files": list(scenario.files)}
        checklist = [" ".join(str(item).split()) for item in (*scenario.checklist, *blanks)]
        entries.append({key: value for key, value in entry.items() if value} | {"checklist": checklist})
    document = {"approved": False, "stakes": tier.name, "scenarios": entries}
    advice = (
        "# Correct this draft, then set approved to true. It is frozen at the first run.\n"
        f"# A checklist has {FEWEST_ITEMS} to {MOST_ITEMS} items, {tier.critical} or more of them [critical].\n"
    )
    save_text(out, advice + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=10_000))
    report.files.append(str(out))
    report.notes.append(f"Read {out}, replace any {BLANK}, and set `approved: true`.")
    if spare:
        report.notes.append(f"{tier.name.capitalize()} stakes have no room for: {', '.join(s.name for s in spare)}.")
    report.next = f"trueup skill {target} --executor MODEL"
