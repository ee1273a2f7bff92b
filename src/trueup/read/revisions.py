"""A rubric as it stood in a git revision."""

import os
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.rubric import Rubric
from trueup.read.git import GitError, git
from trueup.read.rubric import parse_rubric
from trueup.read.text import as_utf8, read_text


def rubric_at(revision: str, path: str) -> Rubric:
    rubric = parse_rubric(_text_at(revision, path), Path(path))
    for file in (criterion.code_file for criterion in rubric.criteria if criterion.code_file):
        # Code is run from the working tree, and the baseline must not take up an edit to it.
        if _text_at(revision, Path(os.path.relpath(file)).as_posix()) != read_text(Path(file)):
            raise InputError(f"{revision}:{path} runs {file}, which has changed since. Compare with a copy of both.")
    return rubric.changed(name=f"{revision}:{path}")


def _text_at(revision: str, path: str) -> str:
    """`path` starts at the working folder, as on the rest of a command line, or else at the repository's top."""
    for place in (f"./{path}", path):
        try:
            held = git(Path(), "cat-file", "blob", "--end-of-options", f"{revision}:{place}")
            return as_utf8(held, f"{revision}:{path}").decode()
        except GitError as error:
            cause = error
    raise InputError(f"{revision}:{path}: there is no such file, and git says: {cause}")
