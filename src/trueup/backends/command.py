"""`cmd:COMMAND`: a program that reads the visible case as JSON and prints its reply."""

import shlex
import shutil
from pathlib import Path

from trueup.backends.base import FatalError, Setup
from trueup.backends.own_code import OwnCode
from trueup.backends.process import run_program
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".r", ".jq")


class Command(OwnCode):
    def __init__(self, setup: Setup) -> None:
        try:
            self._arguments = shlex.split(setup.judge.target)
        except ValueError as error:
            raise InputError(f"the judge {setup.judge.spec!r}: {str(error).lower()}") from None
        self._folder = setup.root
        # Other files that the command names may be ones that it writes, such as a log.
        named = [word for word in self._arguments[1:] if word.lower().endswith(_SCRIPTS)]
        paths = [setup.root / word for word in (self._arguments[0], *named)]
        super().__init__(setup, [path for path in paths if _is_script(path)])

    async def start(self) -> None:
        program = self._arguments[0]
        if not shutil.which(self._folder / program if "/" in program else program):
            raise InputError(f"the judge {self.judge.spec!r}: there is no program {program!r} that can be run")

    async def send(self, request: Request) -> Reply:
        try:
            ended = await run_program(self._arguments, request.user + "\n", self._folder, self.judge.timeout)
        except TimeoutError:
            return self.reply(f"no reply within {self.judge.timeout:g} seconds", "error")
        except OSError as error:
            raise FatalError(f"the program cannot be started: {error.strerror}") from None
        return self.reply(ended.complaint, "error") if ended.code else self.reply(ended.stdout)


def _is_script(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.suffix.lower() in _SCRIPTS or file.read(2) == b"#!"
    except OSError:
        return False


open_backend = Command
