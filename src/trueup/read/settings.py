"""Finds and reads the nearest `trueup.toml`."""

import tomllib
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP
from trueup.domain.settings import Settings
from trueup.read.text import read_text

SETTINGS_FILE = "trueup.toml"


def read_settings(start: Path | None = None) -> Settings:
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        if (path := folder / SETTINGS_FILE).is_file():
            try:
                given = tomllib.loads(read_text(path))
            except tomllib.TOMLDecodeError as error:
                raise InputError(f"{path}: not valid TOML: {error}") from None
            except RecursionError:
                raise InputError(f"{path}: {TOO_DEEP}") from None
            return Settings.checked(given | {"root": folder}, str(path))
    return Settings(root=here)
