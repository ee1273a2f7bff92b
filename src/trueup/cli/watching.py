"""What the user sees on standard error while a run goes on, and the one question that it may ask."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self, TypedDict

import typer

from trueup.domain.exchange import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_SECONDS_BETWEEN_LINES = 10
_SECONDS_BETWEEN_DRAWS = 0.05


class Hooks(TypedDict):
    confirm: Callable[[str], bool]
    on_progress: Callable[[Progress], None]


class Watcher:
    """A bar on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._on_terminal = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remove_bar()

    @property
    def hooks(self) -> Hooks:
        """As the keywords of a workflow."""
        return {"confirm": self.confirm, "on_progress": self.progress}

    def confirm(self, warning: str) -> bool:
        if not (self._on_terminal and sys.stdin.isatty()):
            return False
        self._remove_bar()
        return typer.confirm(f"{warning[0].upper()}{warning[1:]}. Go on?", err=True)

    def progress(self, progress: Progress) -> None:
        pause = _SECONDS_BETWEEN_DRAWS if self._on_terminal else _SECONDS_BETWEEN_LINES
        if (moment := time.monotonic()) < self._shown_at + pause:
            return
        from trueup.render.numbers import money

        self._shown_at = moment
        text = f"{progress.done:,} of {progress.total:,} judgments · {money(progress.usd)}"
        if not self._on_terminal:
            print(text, file=sys.stderr)
            return
        bar = self._bar = self._bar or _started_bar()
        bar.update(bar.task_ids[0], completed=progress.done, total=progress.total, description=text)

    def _remove_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _started_bar() -> "Bar":
    from rich import console, progress

    columns = progress.BarColumn(), progress.TextColumn("{task.description}")
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
    bar.add_task("")
    bar.start()
    return bar
