"""Finds and reads the nearest `trueup.toml`."""

import re
import tomllib
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP
from trueup.domain.settings import Settings
from trueup.read.slips import not_valid
from trueup.read.text import read_text

SETTINGS_FILE = "trueup.toml"


def read_settings(start: Path | None = None) -> Settings:
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        if (path := folder / SETTINGS_FILE).is_file():
            try:
                given = tomllib.loads(text := read_text(path))
            except tomllib.TOMLDecodeError as error:
                line = re.search(r"at line (\d+)", str(error))
                near = text.split("\n")[int(line[1]) - 1] if line else ""
                raise InputError(f"{path}: {not_valid('TOML', str(error), near)}") from None
            except RecursionError:
                raise InputError(f"{path}: {TOO_DEEP}") from None
            return Settings.checked(given | {"root": folder}, str(path))
    return Settings(root=here)
