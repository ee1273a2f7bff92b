"""One run: its row in the ledger, its runner, and the limits on what it may spend."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from trueup.domain.digest import digest
from trueup.domain.errors import INTERRUPTED, InputError, InterruptedRun, StorageError, listed, shown
from trueup.domain.exchange import Progress
from trueup.domain.report import Report
from trueup.ledger import runs
from trueup.project.project import AnyReport, Project

if TYPE_CHECKING:
    import polars as pl

    from trueup.domain.exchange import Plan
    from trueup.runner.runner import Runner

ASK_ABOVE_USD = 5.0


@dataclass(frozen=True)
class RunSettings:
    budget: float | None = None
    concurrency: int | None = None
    confirm: Callable[[str], bool] | None = None
    """Asked before a dear run that has no budget. Without it, such a run is refused."""
    on_progress: Callable[[Progress], None] | None = None
    batch: bool = False
    """Send calls through the provider's batch API."""
    engine: str | None = None
    """`local`, `dask` or `dask://ADDRESS`."""

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise InputError("the budget must be a number of US dollars, 0 or more")
        if self.concurrency is not None and self.concurrency < 1:
            raise InputError("concurrency must be 1 or more")
        if self.dask_address is not None and self.batch:
            raise InputError("a batch is worked by the provider, not by a cluster: give --batch or --engine, not both")

    @property
    def dask_address(self) -> str | None:
        """None for the local engine, and empty for a Dask cluster that is to be started on this machine."""
        kind, _, address = (self.engine or "local").strip().partition("://")
        if kind.casefold() == "dask":
            return address
        if kind.casefold() != "local" or address:
            raise InputError(f"{shown(self.engine)} is not an engine: write local, dask or dask://HOST:PORT")
        return None

    def require_usable(self, project: Project) -> None:
        if self.batch and project.backends and not any(backend.batches() for _, backend in project.backends.values()):
            names = listed(name for name, _ in project.backends.values())
            raise InputError(f"--batch needs an openai: or anthropic: judge, not {names}")

    def approve(
        self, project: Project, plans: Callable[[], Sequence["Plan[Any]"]], times: float = 1, step: str | None = None
    ) -> None:
        """Asks before a dear run, or before a dear `step` whose size is known only once the run is under way.

        `plans` makes a sample of the plans, and the whole is `times` as large.
        """
        if self.budget is not None or not any(backend.metered for _, backend in project.backends.values()):
            return
        from trueup.runner.estimate import estimate

        costs = estimate(plans(), project.backends, project.ledger_if_any, self.batch)
        usd = times * sum(cost.usd or 0 for cost in costs)
        warning = f"{step or 'this run'} may cost about ${usd:,.2f}"
        if usd > ASK_ABOVE_USD and not (self.confirm and self.confirm(warning)):
            unsent = "it was not begun" if step else "nothing was sent"
            raise InputError(f"{warning}, so {unsent}. Allow it with a budget: --budget {math.ceil(usd)}")


class Run:
    """Use it in a `with` block, and end with `finish`."""

    def __init__(
        self,
        project: Project,
        kind: str,
        asked: object,
        limits: RunSettings,
        *,
        corpus: str | None = None,
        fresh: bool = False,
        resume: str | None = None,
    ) -> None:
        """`asked` is JSON that is the same whenever the command is: it lets a fresh run be resumed.

        `resume` is the id of a run to take up again, in place of a new one.
        """
        limits.require_usable(project)
        self._project, self._limits = project, limits
        if resume:
            row = runs.reopen(project.ledger, resume)
        else:
            row = runs.start(project.ledger, kind, digest(kind, corpus, asked), corpus, fresh)
        self.id, self.series = row.id, row.series
        self._finished, self._resumed, self._signature = False, bool(resume), row.signature
        self._turn = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, _: object, __: TracebackType | None) -> None:
        with self._turn:
            if self._has_runner:
                self.runner.close()
            if not self._finished:
                with contextlib.suppress(StorageError):  # The fault that brought us here matters more.
                    runs.finish(self._project.ledger, self.id, "incomplete" if kind is KeyboardInterrupt else "failed")

    @cached_property
    def runner(self) -> "Runner":
        """Waits for any run of the same command, whose replies then cost nothing and cannot come out otherwise."""
        from trueup.ledger.claims import claimed  # Not every run makes calls.
        from trueup.runner.runner import Runner

        project, limits = self._project, self._limits
        if not limits.batch:  # Batches are shared as they are, and no other run should wait a day for one.
            self._turn.enter_context(claimed(project.ledger, digest(self._signature, sorted(project.backends))))
        return Runner(
            project.ledger,
            self.id,
            project.backends,
            limits.budget,
            limits.concurrency,
            limits.on_progress,
            limits.batch,
            limits.dask_address,
        )

    def approve(self, step: str, plans: Callable[[], Sequence["Plan[Any]"]]) -> None:
        """Asks before a dear step that could not be priced when the run began."""
        self._limits.approve(self._project, plans, step=step)

    @property
    def stopped(self) -> str | None:
        return self.runner.stopped if self._has_runner else None

    def finish(self, report: AnyReport, judgments: "pl.DataFrame | None" = None) -> AnyReport:
        """Gives the report this run's id and spend, and saves it with its judgment table."""
        report.run, report.stopped = self.id, self.stopped
        self._project.with_account(report)
        if self._has_runner:
            report.spend = self.runner.spend
        if self._has_runner and judgments is not None:
            from trueup.project.unread_replies import unread_reply

            report.unread = unread_reply(judgments, self._project.options.found.rubrics)
        if report.stopped and report.state == "pass":
            report.state = "unmeasured"
        table = None
        if judgments is not None:
            from trueup.ledger.frames import store_frame  # Not every run needs polars.

            table = store_frame(self._project.ledger, judgments)
        status: runs.Status = "incomplete" if report.stopped else "complete"
        runs.finish(self._project.ledger, self.id, status, self._as_stored(report).model_dump_json(), table)
        self._finished = True
        if report.stopped == INTERRUPTED:
            raise InterruptedRun(report)
        return report

    def _as_stored(self, report: Report) -> Report:
        """The caller is told what this invocation spent, and the ledger keeps what the whole run did."""
        if not self._resumed:
            return report
        from trueup.ledger.scorings import spend_of

        return report.model_copy(update={"spend": spend_of(self._project.ledger, [self.id])})

    @property
    def _has_runner(self) -> bool:
        return "runner" in self.__dict__
