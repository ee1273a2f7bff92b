"""A rubric as it stood in a git revision."""

import json
import os
import subprocess
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.rubric import Rubric
from trueup.read.rubric import parse_rubric
from trueup.read.text import read_text


def rubric_at(revision: str, path: str) -> Rubric:
    rubric = parse_rubric(_text_at(revision, path), Path(path))
    for file in (criterion.code_file for criterion in rubric.criteria if criterion.code_file):
        # Code is run from the working tree, and the baseline must not take up an edit to it.
        if _text_at(revision, Path(os.path.relpath(file)).as_posix()) != read_text(Path(file)):
            raise InputError(f"{revision}:{path} runs {file}, which has changed since. Compare with a copy of both.")
    return rubric.changed(name=f"{revision}:{path}")


def _text_at(revision: str, path: str) -> str:
    """`path` starts at the working folder, as on the rest of a command line, or else at the repository's top."""
    try:
        for place in (f"./{path}", path):
            command = ["git", "cat-file", "blob", "--end-of-options", f"{revision}:{place}"]
            ended = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
            if not ended.returncode:
                return ended.stdout.decode(json.detect_encoding(ended.stdout)).replace("\r\n", "\n")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{revision}:{path}: cannot be read from git: {error}") from None
    cause = ended.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
    raise InputError(f"{revision}:{path}: there is no such file, and git says: {cause}")
