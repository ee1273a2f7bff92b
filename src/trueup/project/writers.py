"""Opens the models that write for a hardening loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trueup.backends.base import Backend, FatalError
from trueup.domain.errors import InputError
from trueup.judging.panel import Panel
from trueup.judging.writer import Writer
from trueup.project.project import JudgeSource, Project

USER = "user"
"""Names the user as the editor."""


class UnavailableError(InputError):
    """The model is well named, but cannot write here."""


def open_writer(project: Project, source: JudgeSource | None) -> Writer:
    """By default, the project's judge. A missing key or program is found now, before anything is paid for."""
    if source is None and not project.settings.judge:
        raise UnavailableError("no model is named")
    judge = project.judge(source, Path.cwd()) if source else project.judge(str(project.settings.judge))
    if isinstance(judge, Panel):
        raise UnavailableError(f"{judge.name} only votes. Name one model to write.")
    _, backend = project.backends[judge.fingerprint]
    if backend.style not in ("chat", "case"):
        raise UnavailableError(f"{judge.name} writes no text. Use a chat model or a coding agent.")
    try:
        with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs a loop.
            thread.submit(asyncio.run, _start_and_close(backend)).result()
    except (InputError, FatalError) as error:
        raise UnavailableError(str(error)) from None
    return Writer(judge.name, judge.fingerprint, backend.style)


async def _start_and_close(backend: Backend) -> None:
    await backend.start()
    await backend.close()
