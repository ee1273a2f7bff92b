"""`python:MODULE:FUNCTION`: a function from the visible case, as a dict, to its reply."""

import asyncio
import importlib.util
import inspect
import json
import secrets
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from trueup.backends.base import Setup
from trueup.backends.own_code import OwnCode
from trueup.backends.process import without_secrets
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request


class Function(OwnCode):
    def __init__(self, setup: Setup) -> None:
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


open_backend = Function
