"""Keeps converted models in the user's cache folder."""

import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from trueup.backends.local.convert import convert
from trueup.backends.local.source import Source
from trueup.domain.errors import InputError


def cache_folder() -> Path:
    if chosen := os.environ.get("TRUEUP_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trueup"


def converted(source: Source, method: int) -> Path:
    """The model's folder, made on first use. It appears by a rename, so it is whole or absent."""
    name = f"{source.name.rpartition('/')[2]}-{source.version[:12]}-int8-{method}"
    target = cache_folder() / "models" / name
    if target.is_dir():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f"{name}.lock")):
            if not target.is_dir():  # Another process may have made it while this one waited.
                _build(source, target)
    except OSError as error:
        raise InputError(
            f"could not keep {source.name} in {target.parent} ({error}). TRUEUP_CACHE names another folder."
        ) from None
    return target


def _build(source: Source, target: Path) -> None:
    original = source.fetch()
    print(f"Converting {source.name} to int8, once, into {target}", file=sys.stderr, flush=True)
    staging = target.with_name(f"{target.name}.partial")
    staging.mkdir(exist_ok=True)  # What a killed process left is written over.
    try:
        convert(original, staging)
        staging.rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
