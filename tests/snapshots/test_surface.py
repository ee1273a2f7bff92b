"""The commands' options and the package's signatures."""

import inspect
import re
import typing
from pathlib import Path

import pytest

import trueup


@pytest.fixture(scope="module")
def helps(cli):
    """Each command's help, as lines, by the words that call it."""

    def walk(*words):
        out = re.sub(r"\x1b\[[\d;]*m", "", cli(*words, "--help", env={"COLUMNS": "400"}).out)
        lines, panel, below = [], "", []
        for line in out.splitlines():
            if line.startswith("╭"):
                panel = line.strip("╭─╮ ")
            elif text := re.sub(r" {2,}", "  ", line.strip("│╰─╯ ")):
                lines.append(re.sub(r"^Usage: \S+", "Usage: trueup", text))
                if panel not in ("", "Options", "Arguments") and (name := re.match(r"│ ([a-z][\w-]*) ", line)):
                    below.append(name[1])
        yield " ".join(words), (lines, below)
        for name in below:
            yield from walk(*words, name)

    return dict(walk())


def test_options(pin, helps):
    for command, (lines, _) in helps.items():
        pin.note(f"trueup {command}".strip(), "\n".join(line for line in lines if not line.startswith("--help ")))
    pin.check()


def test_every_command_has_a_scenario(helps):
    transcripts = "".join(file.read_text(encoding="utf-8") for file in Path(__file__).parent.glob("expected/*.txt"))
    ran = re.findall(r"^\$ trueup (.*)\nexit [013]$", transcripts, re.MULTILINE)
    known = sorted({*helps, "skill init"} - {""}, key=len, reverse=True)
    covered = {next((name for name in known if f"{line} ".startswith(f"{name} ")), None) for line in ran}
    only_groups = {name for name, (lines, below) in helps.items() if below and "--json" not in "".join(lines)}
    assert {"gate", "member add"} <= set(known)
    assert set(known) - only_groups - covered == {"serve"}


def test_each_snapshot_has_its_test():
    here = Path(__file__).parent
    tests = "".join(file.read_text(encoding="utf-8") for file in here.glob("test_*.py"))
    assert [file.name for file in here.glob("expected/*") if f"def test_{file.stem}(" not in tests] == []


def parameters(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            hint = parameter.annotation
            hint = eval(hint, inspect.unwrap(function).__globals__) if isinstance(hint, str) else hint
            if typing.get_origin(hint) is typing.Unpack:
                (keys,) = typing.get_args(hint)
                yield from keys.__required_keys__
                yield from (f"{key}=None" for key in keys.__optional_keys__)
                continue
        stars = {parameter.VAR_KEYWORD: "**", parameter.VAR_POSITIONAL: "*"}.get(parameter.kind, "")
        default = parameter.default
        shown = repr(str(default)) if isinstance(default, Path) else repr(default)
        yield stars + name + ("" if default is parameter.empty else f"={shown}")


def test_signatures(pin):
    lines = []
    for name in sorted(trueup.__all__):
        public = getattr(trueup, name)
        if inspect.isclass(public):
            lines.append(f"class {name}")
        else:
            lines.append(f"{name}({', '.join(sorted(parameters(public), key=lambda its: its.split('=')[0]))})")
            by_place = [
                its.name for its in inspect.signature(public).parameters.values() if its.kind < its.VAR_POSITIONAL
            ]
            lines += [f"  by position: {', '.join(by_place)}"] if by_place else []
    pin.note("trueup", "\n".join(lines))
    pin.check()
