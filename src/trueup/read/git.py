"""Asks git a question."""

import subprocess
from pathlib import Path


class GitError(Exception):
    """The message is the first line of git's complaint."""


def git(folder: Path, *arguments: str) -> bytes:
    command = ["git", "-c", "core.quotePath=false", "-c", "core.fsmonitor=false", *arguments]
    try:
        ended = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise GitError(f"git cannot be run: {error.strerror}") from None
    if ended.returncode:
        raise GitError(ended.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return ended.stdout
