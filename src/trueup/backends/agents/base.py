"""What the coding agents share as judges: each call is a new process in an empty folder of its own."""

import json
import os
import re
import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from trueup.backends.base import Backend, BackendOptions, FatalError, TransientError
from trueup.backends.process import run_program, without_secrets
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request

# These tie a program to the agent that started trueup. Claude Code refuses to start under its own.
_OF_A_PARENT = re.compile(
    r"CLAUDECODE|CLAUDE_CODE_(SESSION_ID|ENTRYPOINT|CHILD_SESSION)|CODEX_(THREAD|SESSION)_ID|OPENCODE(_PID)?|TRUEUP_.*"
)
_NEEDS_THE_USER = re.compile(
    r"\b40[1-4]\b|log ?in\b|logged in|api.key|unauthori[sz]ed|authenticat|credit balance|quota|usage limit"
    r"|model.?not.?found|unknown (option|argument)|unexpected argument",
    re.IGNORECASE,
)
_THROTTLED = re.compile(r"\b(429|529)\b|rate.?limit|overloaded", re.IGNORECASE)
_PASSING_FAULT = re.compile(r"\b50[0234]\b|disconnected|connection (error|reset)", re.IGNORECASE)
_TOO_LONG = re.compile(r"prompt is too long|context.?(window|length|overflow)", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    stdin: str
    environment: dict[str, str | None] = field(default_factory=dict)
    """Changes to the user's own. None takes a variable away."""


class Agent(Backend):
    concurrency = 4
    lead_call = True
    program: str

    def __init__(self, setup: BackendOptions) -> None:
        self.judge = setup.judge
        self.model = self.judge.target
        for setting in ("temperature", "base_url", "api_key_env"):
            if getattr(self.judge, setting) is not None:
                raise InputError(f"the judge {self.judge.spec!r}: {self.program} takes no {setting} from trueup")
        self.fingerprint = digest(self.judge.provider, self.model, self.judge.reasoning_effort)
        self._path = self.program

    @abstractmethod
    def launch(self, request: Request, scratch: Path) -> Launch:
        """`scratch` is for files that the program needs. It runs in an empty folder inside it."""

    @abstractmethod
    def read(self, events: list[dict[str, Any]]) -> Reply | None:
        """The reply in the JSON that the program printed, or what it gave as its fault. None if there is neither."""

    async def start(self) -> None:
        if not (found := shutil.which(self.program)):
            raise InputError(f"the judge {self.judge.spec!r} needs the program {self.program!r}, which is not on PATH")
        self._path = str(Path(found).absolute())

    async def send(self, request: Request) -> Reply:
        with tempfile.TemporaryDirectory(prefix="trueup-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "work")
            folder.mkdir()
            launch = self.launch(request, Path(scratch))
            changed = {**os.environ, "PWD": str(folder), "OLDPWD": None, **launch.environment}
            environment = {k: v for k, v in changed.items() if v is not None and not _OF_A_PARENT.fullmatch(k)}
            try:
                command = [self._path, *launch.arguments]
                ended = await run_program(command, launch.stdin, folder, self.judge.timeout, environment)
            except TimeoutError:
                return Reply(f"no reply within {self.judge.timeout:g} seconds", "error")
            except OSError as error:
                raise FatalError(f"{self.program} cannot be started: {error.strerror}") from None
        try:
            reply = self.read(list(_objects(ended.stdout)))
        except (KeyError, TypeError, AttributeError):
            reply = None
        if ended.code and (reply is None or reply.finish != "error"):
            return _failed(replace(reply or Reply(""), text=ended.complaint, finish="error"), ended.stderr)
        if reply is None:
            return Reply(f"{self.program} printed no reply in the form that was asked for", "error")
        usd = self.most_usd(request) if reply.usd is None else reply.usd
        reply = replace(reply, text=reply.text.encode(errors="replace").decode(), usd=usd)
        return _failed(reply) if reply.finish == "error" else reply

    def most_usd(self, request: Request) -> float | None:
        """An agent adds prompts and turns of its own, so only a price for the whole call can bound it."""
        price = self.judge.price
        return price.call if price and (price.call or not (price.input or price.output)) else None


def _objects(printed: str) -> Iterator[dict[str, Any]]:
    """One JSON document or one a line, among whatever else the program printed."""
    place = 0
    for start in re.finditer(r"^[\[{]", printed, re.MULTILINE):
        if start.start() >= place:
            try:
                value, place = json.JSONDecoder().raw_decode(printed, start.start())
            except ValueError:
                continue
            yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict))


def _failed(reply: Reply, stderr: str = "") -> Reply:
    """Raises for a fault that is not this case's own."""
    message = without_secrets(reply.text)
    if _TOO_LONG.search(message):
        return replace(reply, text=message, finish="too_long")
    if _NEEDS_THE_USER.search(message):
        raise FatalError(message)
    if (throttled := bool(_THROTTLED.search(message))) or _PASSING_FAULT.search(message):
        raise TransientError(message, throttled=throttled, billed=not throttled)
    # A usage message ends with a pointer to the help, and gives its cause above that.
    if cause := next(filter(_NEEDS_THE_USER.search, stderr.splitlines()[:3]), None):
        raise FatalError(without_secrets(cause))
    return replace(reply, text=message)
