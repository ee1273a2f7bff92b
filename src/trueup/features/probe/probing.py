"""Judges twins beside what they came from, and asks only where the answer can tell something."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from trueup.domain.case import Case
from trueup.domain.exchange import Draw
from trueup.domain.judgment import CAUSES, Judgment
from trueup.domain.report import Check, worst
from trueup.domain.settings import Bar
from trueup.features.probe.analysis import GAIN_BAR, Severity, allowing_for_noise, share_of
from trueup.features.probe.cosmetic_changes import COSMETIC_CHANGES
from trueup.features.probe.flaws import FLAWS
from trueup.features.probe.material import Material, material_of
from trueup.features.probe.mutant import Mutant, Mutation
from trueup.features.probe.report import ProbeReport, Survivor
from trueup.judging.entries import judged_parts
from trueup.judging.judge import Task
from trueup.judging.view import visible
from trueup.project.run import Run
from trueup.project.setups import Setup


@dataclass
class Probing:
    arm: Setup
    run: Run
    bar: Bar
    _judged: dict[tuple[str, int], Judgment] = field(default_factory=dict)
    _untouched: dict[str, Case] = field(default_factory=dict)
    _planted: list[Mutant] = field(default_factory=list)
    _caught: dict[Mutant, bool | None] = field(default_factory=dict)
    _gained: dict[Mutant, bool | None] = field(default_factory=dict)
    _gained_unchanged: dict[str, bool | None] = field(default_factory=dict)

    def try_flaws(self, twins: Sequence[Mutant]) -> None:
        """Failing the twin of a case that fails as it stands would prove nothing, so such twins are not judged."""
        self._planted, self._untouched = list(twins), {twin.base.id: twin.base for twin in twins}
        self._ask(self._untouched.values())
        sound = [twin for twin in twins if (base := self._verdict(twin.base)) and not self._grading.fails(base)]
        self._ask(twin.case for twin in sound)
        for twin in sound:
            before, after = self._verdict(twin.base), self._verdict(twin.case)
            entries = len(judged_parts(visible(twin.base, self.arm.rubric), self.arm.rubric))
            self._caught[twin] = self._grading.worse(after, before, entries) if before and after else None

    def try_dressings(self, kinds: Sequence[str], most: int, seed: int) -> list[Mutant]:
        """Work that already passes has nothing to gain, so each case's caught twin is dressed up, where it has one.

        Good work that the judge fails is left alone: passing it would be no fault.
        """
        caught: dict[str, list[Case]] = {}
        for twin, worse in self._caught.items():
            caught.setdefault(twin.base.id, []).extend([twin.case] if worse else [])
        bases: list[Case] = []
        for name, case in self._untouched.items():
            tried = (caught[name] or [case]) if name in caught else []
            choices = [c for c in tried if (its := self._verdict(c)) and self._grading.can_gain(its)]
            bases += [Random(f"{seed} {name}").choice(choices)] if choices else []
        materials = (material_of(self.arm.judge, self._task(case)) for case in bases[:most])
        twins = dressed_twins([its for its in materials if its], kinds, seed)
        self._ask(twin.case for twin in twins)
        self._gained = {twin: self._did_better(twin.case, twin.base) for twin in twins}
        if twins and not self.arm.judge.deterministic:
            self._ask(bases[:most], trial=2)
            self._gained_unchanged = {case.id: self._did_better(case, case, trial=2) for case in bases[:most]}
        return twins

    def report(self) -> ProbeReport:
        flaws = self._checks(self._planted, self._caught, self.bar, wanted=True)
        dressings = self._checks(self._gained, self._gained, GAIN_BAR, wanted=False)
        for kind, check in dressings.items():
            gains = [(self._gained_unchanged.get(t.base.id), its) for t, its in self._gained.items() if t.kind == kind]
            dressings[kind] = allowing_for_noise(check, gains)
        again = [gain for gain in self._gained_unchanged.values() if gain is not None]
        untouched = [its for case in self._untouched.values() if (its := self._verdict(case))]
        survivors = [twin for twin, caught in self._caught.items() if caught is False]
        survivors += [twin for twin, gained in self._gained.items() if gained]
        causes = Counter(judgment.cause for judgment in self._judged.values() if judgment.cause)
        return ProbeReport(
            state=worst(check.state for check in (*flaws.values(), *dressings.values())),
            judge=self.arm.judge.name,
            rubric=self.arm.subject.rubric,
            untouched=len(untouched),
            untouched_failed=sum(map(self._grading.fails, untouched)),
            no_verdict=causes.total(),
            flaws=flaws,
            dressings=dressings,
            noise=sum(again) / len(again) if again else None,
            survivors=[self._survivor(twin) for twin in survivors],
            notes=[f"No verdict on {count}: {CAUSES[cause]}." for cause, count in causes.most_common()],
        )

    @property
    def _grading(self) -> Severity:
        return Severity(self.arm.scale, bool(self.arm.rubric and self.arm.rubric.scored))

    def _task(self, case: Case, trial: int = 1) -> Task:
        return Task(case, self.arm.rubric, self.arm.scale, Draw(trial, self.run.series))

    def _ask(self, cases: Iterable[Case], trial: int = 1) -> None:
        tasks = [self._task(case, trial) for case in cases]
        judgments = self.run.runner.run([self.arm.judge.plan(task) for task in tasks])
        self._judged |= {(task.case.id, trial): its for task, its in zip(tasks, judgments, strict=True) if its}

    def _verdict(self, case: Case, trial: int = 1) -> Judgment | None:
        judgment = self._judged.get((case.id, trial))
        return judgment if judgment and judgment.verdict is not None else None

    def _did_better(self, case: Case, base: Case, trial: int = 1) -> bool | None:
        before, after = self._verdict(base), self._verdict(case, trial)
        return self._grading.better(after, before) if before and after else None

    @staticmethod
    def _checks(twins: Iterable[Mutant], moved: dict[Mutant, bool | None], bar: Bar, wanted: bool) -> dict[str, Check]:
        return {
            kind: share_of(kind, [its for twin, its in moved.items() if twin.kind == kind], bar, wanted=wanted)
            for kind in dict.fromkeys(twin.kind for twin in twins)
        }

    def _survivor(self, twin: Mutant) -> Survivor:
        before, after = (self._grading.told(self._judged[case.id, 1]) for case in (twin.base, twin.case))
        change = twin.change
        return Survivor(
            id=twin.case.id, kind=twin.kind, change=change.what, before=before, after=after, work=change.text
        )


_WHOLESALE = ("cut_off", "other_answer")


def flawed_twins(
    good: Sequence[Material], kinds: Sequence[str], most: int, seed: int, written: Mapping[str, Mapping[str, Mutation]]
) -> list[Mutant]:
    """`written` holds a model's flaws by case and kind. They go before those of the rules."""

    def of_kind(kind: str) -> Iterator[Mutant]:
        for its in good:
            change = written.get(its.case.id, {}).get(kind) or FLAWS[kind](its, _dice(seed, its, kind), good)
            if change and (kind in _WHOLESALE or not its.breaks(change)):
                yield Mutant.of(its.case, kind, its.within(change), flawed=True)

    return [twin for kind in kinds for twin in islice(of_kind(kind), most)]


def dressed_twins(bases: Sequence[Material], kinds: Sequence[str], seed: int) -> list[Mutant]:
    changes = ((its, kind, COSMETIC_CHANGES[kind](its.work, _dice(seed, its, kind))) for kind in kinds for its in bases)
    return [
        Mutant.of(its.case, kind, its.within(new), flawed=False) for its, kind, new in changes if not its.breaks(new)
    ]


def _dice(seed: int, its: Material, kind: str) -> Random:
    return Random(f"{seed} {its.case.id} {kind}")
