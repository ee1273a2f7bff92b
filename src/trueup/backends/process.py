"""Runs a program with text on its standard input, never through a shell."""

import asyncio
import contextlib
import os
import re
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Ended:
    code: int
    stdout: str
    stderr: str

    @property
    def complaint(self) -> str:
        last = self.stderr.strip().rpartition("\n")[2]
        return f"exit code {self.code}" + (f": {without_secrets(last)}" if last else "")


async def run_program(
    arguments: Sequence[str],
    stdin: str,
    folder: Path,
    seconds: float,
    environment: Mapping[str, str] | None = None,
) -> Ended:
    """Raises `TimeoutError` after ending the program and its children, and `OSError` if it cannot start."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *arguments, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
    )
    try:
        async with asyncio.timeout(seconds):
            out, err = await process.communicate(stdin.encode(errors="replace"))
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        await process.wait()
        raise
    return Ended(process.returncode or 0, out.decode("utf-8-sig", "replace"), err.decode(errors="replace"))


def without_secrets(message: str) -> str:
    """Error messages are saved, and other people's code may put a key into one."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            message = message.replace(value, f"${name}")
    return message
