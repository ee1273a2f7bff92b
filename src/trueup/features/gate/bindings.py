"""Opens the rubric and judge that a stage uses, and takes the fingerprint that an arming is bound to."""

import copy
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from trueup.domain.arming import NO_RUBRIC, Binding
from trueup.domain.case import SHOWN, Case
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import foreseen
from trueup.domain.rubric import Fit, Place, Rubric
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.judging.judge import Judge, SingleJudge, Task
from trueup.project.project import Project
from trueup.read.options import TableOptions, set_options
from trueup.read.rubric import read_rubric
from trueup.read.slots import Columns, with_constants, with_places

_SAMPLE_COLUMNS = ("input", "context", "references", "output")


@dataclass(frozen=True)
class OpenBinding:
    """A binding with its judge and rubric open."""

    binding: Binding
    judge: Judge
    rubric: Rubric | None

    @property
    def scale(self) -> Scale:
        return self.rubric.answers if self.rubric else Scale()

    def decision(self, verdict: str | None) -> str | None:
        """A verdict on the rubric's own scale as pass or fail."""
        return None if verdict is None else PASS if self.scale.passes(verdict) else FAIL


def configured_rubric(project: Project, stage: str) -> Path | None:
    named = project.settings.stage(stage).rubric or project.settings.rubric
    return project.settings.root / named if named else None


def configured_judge(project: Project, stage: str) -> str | None:
    return project.settings.stage(stage).judge or project.settings.judge


def bind(
    project: Project,
    stage: str,
    rubric_file: Path | None,
    judge: Judge,
    columns: Columns | Binding,
    folder: Path | None = None,
) -> OpenBinding:
    """The rubric's slots are filled from `columns`, or as under an earlier binding.

    `folder` is where the paths in the judge's spec start, if not at the project's root.
    """
    options = project.options
    rubric = with_constants(read_rubric(rubric_file), options) if rubric_file else None
    if rubric and isinstance(columns, Columns):
        rubric = options.found.rubrics[rubric.name] = with_places(rubric, columns, options)
    elif rubric and isinstance(columns, Binding):
        rubric = _as_measured(rubric, columns)
    judge.require(rubric)
    if rubric and not rubric.answers.can_fail:
        raise InputError(
            f"{rubric_file}: a gate needs to know which answers let work through. "
            "Give the rubric `passing` classes or a `pass_at` score."
        )
    root = project.settings.root
    binding = Binding(
        stage=stage,
        rubric=rubric.name if rubric else NO_RUBRIC,
        rubric_file=_from_root(rubric_file, root) if rubric_file else None,
        rubric_version=rubric.version if rubric else None,
        judge=judge.name,
        judge_folder=_from_root(folder or root, root),
        columns=project.options.columns,
        where=project.options.where,
        passing=options.passing,
        template=bool(rubric and rubric.is_template),
        places=_places_to_keep(rubric) if rubric else {},
        constants={name: text for name, text in options.constants.items() if isinstance(text, str)},
        constant_files={
            name: _from_root(file, root) for name, file in options.constants.items() if isinstance(file, Path)
        },
        family=judge.family,
        judge_fingerprint=judge.fingerprint,
        prompt=_prompt_hash(judge, rubric),
    )
    return OpenBinding(binding, judge, rubric)


def reopen(
    project: Project,
    binding: Binding,
    rubric_file: Path | None = None,
    judge: str | None = None,
    other_constants: Mapping[str, str | Path] | None = None,
) -> OpenBinding:
    """From the files as they are now. `rubric_file`, `judge` and `other_constants` stand in for the binding's own."""
    root = project.settings.root
    reading = copy.copy(project)  # It shares the backends, and reads a recording as the binding did.
    constants = binding.constants | {name: root / file for name, file in binding.constant_files.items()}
    constants |= other_constants or {}
    reading.options = TableOptions(dict(binding.columns), dict(binding.where), binding.passing, constants=constants)
    folder = root / binding.judge_folder if judge is None else root
    own_file = root / binding.rubric_file if binding.rubric_file else None
    opened = reading.judge(judge or binding.judge, folder)
    return bind(reading, binding.stage, rubric_file or own_file, opened, binding, folder)


def as_configured(project: Project, binding: Binding) -> OpenBinding:
    """What would judge the binding's pair now: the choices of `trueup.toml`, and the binding's where it makes none."""
    return reopen(project, binding, configured_rubric(project, binding.stage), configured_judge(project, binding.stage))


def scoring_command(project: Project, corpus: str, binding: Binding) -> str:
    """The command that scores the binding's pair, naming what `trueup.toml` does not."""
    words = ["trueup", "calibrate", "--corpus", corpus]
    if binding.rubric_file and not configured_rubric(project, binding.stage):
        words += ["--rubric", os.path.relpath(project.settings.root / binding.rubric_file)]
    if not configured_judge(project, binding.stage):
        words += ["--judge", binding.judge]
    words += [word for name, column in binding.columns.items() for word in ("--map", f"{name}={column}")]
    words += [word for name, kept in binding.where.items() for value in kept for word in ("--where", f"{name}={value}")]
    words += [word for value in binding.passing for word in ("--pass", value)]
    files = {name: Path(os.path.relpath(project.settings.root / file)) for name, file in binding.constant_files.items()}
    words += [word for option in set_options(binding.constants | files) for word in option]
    return shlex.join(words)


def first_scoring_command(project: Project, corpus: str, stages: Iterable[str]) -> str:
    """With blanks to fill in where `trueup.toml` does not say who judges these stages."""
    named = all(configured_judge(project, stage) for stage in stages)
    blanks = "" if named else " --judge SPEC" if project.settings.rubric else " --rubric FILE --judge SPEC"
    return f"trueup calibrate --corpus {corpus}{blanks}"


def _as_measured(rubric: Rubric, binding: Binding) -> Rubric:
    places: dict[str, Place] = {name: (name,) for name in SHOWN} | binding.places
    if rubric.version != binding.rubric_version:
        return rubric.changed(fit=Fit(places=places))
    rubric = rubric.changed(fit=Fit(places=places, template=binding.template))
    # Version 0.1.0 knew only double braces, so it measured any others as the rubric's own text.
    unmeasured = [slot for slot in rubric.slots if slot.name not in {*places, *rubric.constants}]
    return rubric.changed(raw=False) if any(not slot.written.startswith("{{") for slot in unmeasured) else rubric


def _places_to_keep(rubric: Rubric) -> dict[str, Place]:
    """Our own columns are found again without a table."""
    return {name: place for name, place in rubric.places.items() if not (name in SHOWN and place == (name,))}


def _prompt_hash(judge: Judge, rubric: Rubric | None) -> str:
    columns = (*_SAMPLE_COLUMNS, *(rubric.named_columns if rubric else ()))
    case = Case("sample", {name: "sample" for name in columns if name != "messages"})
    requests = [
        call.request for call in foreseen(judge.plan(Task(case, rubric, rubric.answers if rubric else Scale())))
    ]
    asked: list[object] = [request.identity for request in requests]
    # The sample is the same in every column, so it cannot show which column a slot takes.
    moved = {name: place for name, place in (rubric.places if rubric else {}).items() if place != (name,)}
    words = dict(judge.words) if isinstance(judge, SingleJudge) and judge.style != "replay" else {}
    return digest([*asked, moved, words] if moved or words else asked)[:16]


def _from_root(path: Path, root: Path) -> str:
    # A link is kept as a link, so that pointing it elsewhere counts as a change.
    return Path(os.path.relpath(path.absolute(), root)).as_posix()
