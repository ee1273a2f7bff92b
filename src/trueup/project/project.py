"""The folder that a command works in: its settings, its ledger, its judges and who is asking."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from trueup.domain.access import Action, Actor, NotSignedInError
from trueup.domain.errors import InputError
from trueup.domain.exchange import Style
from trueup.domain.family import family_of
from trueup.domain.label_words import LABEL, VERDICT, meanings, passing_values, without_reversals
from trueup.domain.report import Report
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS
from trueup.domain.settings import JudgeSettings
from trueup.domain.voting import Rule, members_of, rule_of
from trueup.ledger import database
from trueup.ledger.database import Ledger
from trueup.project.identity import TOKEN_VARIABLE, current_token, identify, require_approved
from trueup.read.options import TableOptions
from trueup.read.rubric import RubricSource, read_rubric
from trueup.read.settings import read_settings

if TYPE_CHECKING:  # Many commands open no judge.
    from trueup.backends.base import Backend
    from trueup.judging.judge import Judge

JudgeSource: TypeAlias = str | Callable[[dict[str, Any]], Any]
"""A spec, the name of a judge in `trueup.toml`, or a function from the visible case to a reply."""

AnyReport = TypeVar("AnyReport", bound=Report)

_SCHEDULED_JOB = Actor("anonymous", "member", "agent", signed_in=False)


class Project:
    def __init__(self, options: TableOptions | None = None, folder: Path | None = None) -> None:
        self.settings = read_settings(folder)
        self.options = options or TableOptions()
        self.backends: dict[str, tuple[str, Backend]] = {}
        """From a fingerprint to a judge's name and its backend, for every judge opened so far."""
        self._functions: dict[str, list[Callable[..., Any]]] = {}
        self._token = current_token()
        self._actor: Actor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_ledger" in self.__dict__:
            self._ledger.close()

    def require(self, action: Action) -> Actor:
        """Who is asking. Raises an `AccessError` unless they may do this."""
        if self._actor is None:
            self._actor = identify(self._ledger if database.exists(self.settings.root) else None, self._token)
        if self._actor is None and action is Action.WATCH and self._token is None:
            self._actor = _SCHEDULED_JOB
        if self._actor is None:
            raise NotSignedInError(f"this workspace has members, so you must sign in: set {TOKEN_VARIABLE}")
        self._actor.require(action)
        if self._actor.signed_in and action in (Action.SCORE, Action.REPEAT):
            require_approved(self._ledger, self.settings, self._actor.name)
        return self._actor

    @property
    def actor(self) -> Actor:
        return self.require(Action.VIEW)

    @property
    def ledger(self) -> Ledger:
        """Made on first use, so that bad input leaves nothing behind. Where there are members, it needs one."""
        self.require(Action.VIEW)
        return self._ledger

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.settings.root)

    @property
    def ledger_if_any(self) -> Ledger | None:
        return self.ledger if database.exists(self.settings.root) else None

    def judges(self, named: Sequence[JudgeSource] = (), stage: str | None = None) -> list["Judge"]:
        """The judges named, else the stage's, else the project's."""
        from trueup.backends.registry import choices

        if named:
            return [self.judge(name, Path.cwd()) for name in dict.fromkeys(named)]
        if configured := self.settings.stage(stage).judge or self.settings.judge:
            return [self.judge(configured)]
        self.options.require_found()
        defined = "".join(f"\n  {name:<24}from trueup.toml" for name in self.settings.judges)
        raise InputError(f"no judge is named. Give --judge, or set `judge` in trueup.toml:\n{choices()}{defined}")

    def judge(self, source: JudgeSource, folder: Path | None = None, within: Sequence[str] = ()) -> "Judge":
        """The paths in a spec start at `folder`, or else at the project's root. `within` names its panels."""
        from trueup.backends.base import BackendOptions
        from trueup.backends.registry import open_backend
        from trueup.judging.judge import SingleJudge

        function = None if isinstance(source, str) else source
        name = source if isinstance(source, str) else self._name_for(source)
        defined = self.settings.judges.get(name)
        settings = defined or JudgeSettings(spec=name)
        if rule := rule_of(settings.spec):
            return self._panel(name, rule, settings, None if defined else folder, within)
        backend = open_backend(
            BackendOptions(settings, self.settings.root if defined or not folder else folder, self.options, function)
        )
        self.backends.setdefault(backend.fingerprint, (name, backend))
        return SingleJudge(
            name=name,
            family=family_of(settings.family or backend.model),
            fingerprint=backend.fingerprint,
            style=backend.style,
            deterministic=backend.deterministic,
            most_trials=backend.most_trials,
            case_ids=backend.case_ids,
            takes_turns=backend.takes_turns,
            words=self._verdict_words(backend.style),
        )

    def rubrics(self, given: Sequence[RubricSource] = (), stage: str | None = None) -> list[Rubric]:
        """The rubrics given, else the stage's, else the project's, if any. Each has a name of its own."""
        configured = self.settings.stage(stage).rubric or self.settings.rubric
        sources = given or ([self.settings.root / configured] if configured else [])
        rubrics = list({(rubric.name, rubric.version): rubric for rubric in map(read_rubric, sources)}.values())
        names = [rubric.name for rubric in rubrics]
        return [r.changed(name=f"{r.name} {r.version[:6]}") if names.count(r.name) > 1 else r for r in rubrics]

    def with_account(self, report: AnyReport) -> AnyReport:
        """Adds to the report how this command read its tables and rubrics."""
        if self.options.found.tables or self.options.found.rubrics:
            from trueup.read.account import account_of  # Not every command needs polars.

            report.read = account_of(self.options)
        return report

    def _verdict_words(self, style: Style) -> dict[str, str]:
        """A judge that is asked answers in the labels' words, unless `--pass` names others for the verdicts."""
        options = self.options
        passing = passing_values(options.passing, VERDICT)
        as_labels = passing == passing_values(options.passing, LABEL)
        for text in options.passing if style == "case" else ():  # A program's words cannot be known beforehand.
            if without_reversals(dict.fromkeys(passing_values([text], VERDICT), PASS)):
                options.note("--pass", text)
        return (options.found.words if as_labels else {}) | meanings(passing)

    def _panel(
        self, name: str, rule: Rule, settings: JudgeSettings, folder: Path | None, within: Sequence[str]
    ) -> "Judge":
        from trueup.judging.panel import Panel

        if name in within:
            raise InputError(f"trueup.toml: the {rule} {name!r} is a member of itself")
        if own := sorted(settings.model_fields_set - {"spec"}):
            raise InputError(f"trueup.toml: judges.{name}.{own[0]}: a {rule} takes only a spec. Set it on its members.")
        members = [self.judge(member, folder, (*within, name)) for member in members_of(settings.spec, rule)]
        return Panel.of(name, rule, members)

    def _name_for(self, function: Callable[..., Any]) -> str:
        name = f"python:{getattr(function, '__name__', type(function).__name__)}"
        namesakes = self._functions.setdefault(name, [])
        if function not in namesakes:
            namesakes.append(function)
        place = namesakes.index(function)
        return f"{name} {place + 1}" if place else name


def several(given: object) -> list[Any]:
    """Arguments that take one thing or a list of them."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
