"""`cmd:` and `python:`: a user's own program or function, from the visible case to its reply."""

import asyncio
import importlib.util
import inspect
import json
import secrets
import shlex
import shutil
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from trueup.backends.base import Backend, BackendOptions, FatalError
from trueup.backends.process import run_program, without_secrets
from trueup.domain.digest import digest, digest_bytes
from trueup.domain.errors import InputError
from trueup.domain.exchange import Finish, Reply, Request
from trueup.read.text import read_bytes


class OwnCode(Backend):
    style = "case"
    concurrency = 8

    def __init__(self, setup: BackendOptions, code: Iterable[Path]) -> None:
        """Editing `code`, or a file that the judge declares, makes it a different judge."""
        self.judge = setup.judge
        self.model = self.judge.provider
        files = [*code, *(setup.root / name for name in self.judge.files)]
        # A checkout on Windows must have the same fingerprint.
        contents = [digest_bytes(read_bytes(path).replace(b"\r\n", b"\n")) for path in files]
        self.fingerprint = digest(self.judge.provider, self.judge.target, contents)

    def most_usd(self, request: Request) -> float | None:
        return self._usd

    def reply(self, text: str, finish: Finish = "stop") -> Reply:
        return Reply(text.encode(errors="replace").decode(), finish, usd=self._usd)

    @property
    def _usd(self) -> float | None:
        return self.judge.price.call if self.judge.price else None


_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".r", ".jq")


class CommandBackend(OwnCode):
    def __init__(self, setup: BackendOptions) -> None:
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


class FunctionBackend(OwnCode):
    def __init__(self, setup: BackendOptions) -> None:
        self._function = setup.function or load_function(setup.judge.target, setup.root)
        source = getattr(inspect.getmodule(self._function), "__file__", None)
        super().__init__(setup, [Path(source)] if source and Path(source).is_file() else [])
        if setup.function or not source:
            # What a live object does may rest on any state in the process, so its replies are never reused.
            self.fingerprint = digest(self.fingerprint, secrets.token_hex())

    async def send(self, request: Request) -> Reply:
        try:
            async with asyncio.timeout(self.judge.timeout) as limit:
                answer = await _in_thread(self._function, json.loads(request.user))
                if inspect.isawaitable(answer):
                    answer = await answer
            return self.reply(_as_text(answer))
        except (Exception, SystemExit) as error:
            late = f"no reply within {self.judge.timeout:g} seconds"
            return self.reply(late if limit.expired() else without_secrets(f"{type(error).__name__}: {error}"), "error")


def load_function(target: str, root: Path) -> Callable[..., Any]:
    """`target` is `MODULE:FUNCTION`, where the module may also be a path ending in `.py`."""
    module, _, name = target.rpartition(":")
    if not module or not name:
        raise InputError(f"python:{target} is incomplete: write python:MODULE:FUNCTION")
    try:
        function = reduce(getattr, name.split("."), _imported(module, root))
    except (Exception, SystemExit) as error:
        raise InputError(f"python:{target} cannot be loaded: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise InputError(f"python:{target} is not a function")
    return function


def _imported(module: str, root: Path) -> ModuleType:
    if module.endswith(".py"):
        root, module = (root / module).parent, Path(module).stem
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
    try:
        found, file = importlib.import_module(module), root / f"{module}.py"
        # Python knows a module by its name alone, and another folder's file may have taken that name.
        if file.is_file() and Path(getattr(found, "__file__", None) or "").resolve() != file.resolve():
            found = _namesake(file.resolve())
        return _current(found)
    finally:
        sys.path.remove(str(root))
        if str(root) not in sys.path:
            sys.path.append(str(root))  # For what the function imports when it is called.


def _namesake(file: Path) -> ModuleType:
    if (name := f"{file.stem}_{digest(str(file))}") not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


_sources: dict[str, bytes] = {}


def _current(module: ModuleType) -> ModuleType:
    """A module edited since this process first used it is run again: replies are filed under its text."""
    file = getattr(module, "__file__", None)
    if file and file.endswith(".py") and module.__name__ != "__main__":
        text = Path(file).read_bytes()
        if _sources.setdefault(file, text) != text:
            exec(compile(text, file, "exec"), module.__dict__)
            _sources[file] = text
    return module


def _as_text(answer: Any) -> str:
    if isinstance(answer, str):
        return answer
    plain = answer.model_dump() if hasattr(answer, "model_dump") else answer
    return json.dumps(plain, ensure_ascii=False, default=lambda v: v.item() if hasattr(v, "item") else str(v))


def _in_thread(function: Callable[..., Any], case: Any) -> asyncio.Future[Any]:
    """A daemon thread, unlike a pool's, lets the process end while a function hangs."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def call() -> None:
        try:
            outcome.set_result(function(case))
        except (StopIteration, SystemExit) as error:  # A future cannot carry these.
            outcome.set_exception(RuntimeError(repr(error)))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return asyncio.wrap_future(outcome)
