"""Work that is given as files, folders or a git range, frozen as one text."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.read.git import GitError, git
from trueup.read.text import read_text

MOST_BYTES = 20_000_000

# A folder or a range is named as a whole, so what it holds must not reach a provider by accident.
_SECRETS = (
    ".env",
    ".env.*",
    "*.env",
    ".envrc",
    "*.pem",
    "*.key",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
    ".netrc",
    ".npmrc",
)
_NOT_WORK = (".git", ".trueup")
_MAY_BE_SECRET = "may hold a secret"
_HOLDS_ANSWERS = "holds the answers"
_NOT_TEXT = "not text"
_BINARY_CHANGE = re.compile(r"^Binary files (?:a/)?(.*) and (?:b/)?(.*) differ$", re.MULTILINE)


@dataclass
class WorkText:
    parts: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """From a path to the reason why it was left out."""
    bare: bool = False
    """One file was named: it reads as it would on standard input or in an `output` column."""
    size: int = 0
    answers: Sequence[Path] = ()

    @property
    def text(self) -> str:
        if self.bare:
            return "".join(self.parts.values())
        return "\n".join(f"==> {name} <==\n{text.removesuffix(chr(10))}\n" for name, text in self.parts.items())

    def make_room(self, name: object, size: int) -> None:
        self.size += size
        if self.size > MOST_BYTES:
            raise InputError(f"{name}: the work is over {MOST_BYTES // 10**6} MB, more than any judge can read")


def read_work(names: Sequence[str], folders: Sequence[Path], root: Path, answers: Sequence[Path] = ()) -> WorkText:
    """Each name is looked for in `folders`, in turn. Nothing outside the project's `root` is read.

    `answers` are files and folders that give the truth away. They are no part of a folder or a range.
    """
    work = WorkText(answers=[path for path in answers if path.is_relative_to(root) and path.exists()])
    for name in names:
        places = (folder / name for folder in folders)
        path = next(filter(os.path.exists, places), None)
        if path is None and _is_range(name):
            _add_range(work, name, root)
        elif path is None:
            raise InputError(f"{name}: there is no such file or folder")
        elif not path.resolve().is_relative_to(root):
            raise InputError(f"{name}: lies outside the project folder, {root}")
        elif path.is_dir():
            _add_folder(work, path.resolve(), root)
        else:
            _add_file(work, path.resolve(), root, named=True)
            work.bare = len(names) == 1
    if not work.parts:
        left_out = f" ({skipped_text(work.skipped)})" if work.skipped else ""
        raise InputError(f"{', '.join(names)}: holds no text to judge{left_out}")
    return work


def skipped_text(skipped: dict[str, str]) -> str:
    return "; ".join(f"{name}: {reason}" for name, reason in skipped.items())


def _is_range(name: str) -> bool:
    return ".." in name and not name.startswith(("-", "/")) and ".." not in Path(name).parts and "\0" not in name


def _is_secret(path: Path) -> bool:
    return any(fnmatchcase(path.name.lower(), pattern) for pattern in _SECRETS)


def _add_file(work: WorkText, path: Path, root: Path, named: bool = False) -> None:
    name = path.relative_to(root).as_posix().encode(errors="replace").decode()
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(root):
        work.skipped[name] = "a link to somewhere outside the project"
    elif _is_secret(path) or _is_secret(target) or set(target.relative_to(root).parts) & set(_NOT_WORK):
        work.skipped[name] = _MAY_BE_SECRET
    elif not named and any(map(target.is_relative_to, work.answers)):
        work.skipped[name] = _HOLDS_ANSWERS
    elif not target.is_file():
        work.skipped[name] = "not a plain file"
    elif (size := target.stat().st_size) > MOST_BYTES and not named:
        work.skipped[name] = "too large"
    else:
        work.make_room(name, size)
        try:
            if "\0" in (text := read_text(target)):
                raise InputError(f"{name}: {_NOT_TEXT}")
            work.parts[name] = text
        except InputError:
            if named:
                raise
            work.skipped[name], work.size = "not UTF-8 text", work.size - size


def _ignored_in(folder: Path) -> set[Path]:
    try:
        listing = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except GitError as error:
        if any((place / ".git").exists() for place in (folder, *folder.parents)):
            raise InputError(f"{folder}: git cannot say which files to leave out, so none is read: {error}") from None
        return set()
    # A folder that is ignored as a whole was still named, so its files count.
    return {folder / name for name in os.fsdecode(listing).split("\0") if name} - {folder}


def _add_folder(work: WorkText, folder: Path, root: Path) -> None:
    ignored = _ignored_in(folder)

    def walk(inside: Path) -> Iterator[Path]:
        for path in sorted(inside.iterdir()):
            if path in ignored or path.name in _NOT_WORK:
                work.skipped[path.relative_to(root).as_posix()] = "ignored by git"
            elif path.is_dir() and not path.is_symlink():
                yield from walk(path)
            else:
                yield path

    try:
        for path in walk(folder):
            _add_file(work, path, root)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None


def _add_range(work: WorkText, revisions: str, root: Path) -> None:
    # From where the two ends parted: what the first has gained since is no part of the work.
    since_fork = revisions if "..." in revisions else revisions.replace("..", "...")

    def diff(*options: str, paths: Sequence[str]) -> str:
        # The same range gives the same text, and runs no program, whatever the user's git settings.
        fixed = "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative", "--unified=3"
        try:
            changes = git(root, "diff", *fixed, *options, since_fork, "--", *paths)
        except GitError as error:
            raise InputError(f"{revisions}: neither a file nor a git range that can be read: {error}") from None
        return changes.decode(errors="replace").replace("\r\n", "\n")

    barred = {
        _MAY_BE_SECRET: [f"glob,icase)**/{pattern}" for pattern in _SECRETS],
        _HOLDS_ANSWERS: [f"literal){path.relative_to(root).as_posix()}" for path in work.answers],
    }
    for reason, patterns in barred.items():
        changed = diff("--name-only", "-z", paths=[f":({pattern}" for pattern in patterns]) if patterns else ""
        work.skipped |= dict.fromkeys(filter(None, changed.split("\0")), reason)
    others = [f":(exclude,{pattern}" for patterns in barred.values() for pattern in patterns]
    if text := diff("--src-prefix=a/", "--dst-prefix=b/", paths=[".", *others]):
        work.make_room(revisions, len(text))
        work.parts["changes" if "changes" not in work.parts else revisions] = text
        work.skipped |= {old if new == "/dev/null" else new: _NOT_TEXT for old, new in _BINARY_CHANGE.findall(text)}
