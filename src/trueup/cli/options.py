"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from trueup.domain.errors import InputError, shown

if TYPE_CHECKING:
    from trueup.read.options import ReadOptions


class OutputFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    html = "html"
    junit = "junit"


Cases = Annotated[Path, typer.Argument(help="A table of cases: CSV, TSV, JSON, JSON Lines, YAML, Parquet or xlsx.")]
Rubrics = Annotated[
    list[Path] | None,
    typer.Option("--rubric", metavar="FILE", help="What the judge is told. May be repeated."),
]
Judges = Annotated[
    list[str] | None,
    typer.Option(
        "--judge",
        metavar="SPEC",
        help="local, openai:MODEL, anthropic:MODEL, cmd:..., python:..., replay:FILE, "
        "another spec or a name from trueup.toml; an unknown one lists them all. May be repeated.",
    ),
]
Budget = Annotated[
    float | None, typer.Option("--budget", metavar="USD", help="A hard cap on what this command spends.")
]
Concurrency = Annotated[
    int | None, typer.Option("--concurrency", metavar="N", help="The most calls in flight to each judge.")
]
Batch = Annotated[
    bool, typer.Option("--batch", help="Use OpenAI's or Anthropic's batch API: half the price, within a day.")
]
Engine = Annotated[
    str | None, typer.Option("--engine", metavar="dask[://ADDRESS]", help="Spread the calls over a Dask cluster.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Ask again, without reusing the ledger's replies.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate the cost, and send nothing.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Fixes every random choice.")]
Author = Annotated[
    str | None, typer.Option("--author", metavar="NAME", help="The model or person that wrote the work.")
]
Labels = Annotated[
    Path | None,
    typer.Option("--labels", metavar="FILE", help="People's labels to join: a table, or a Label Studio export."),
]
Columns = Annotated[
    list[str] | None, typer.Option("--map", metavar="OURS=YOURS", help="Name a column, as in label=human.")
]
Where = Annotated[
    list[str] | None, typer.Option("--where", metavar="COLUMN=VALUE", help="Keep only the matching rows.")
]
Format = Annotated[
    OutputFormat,
    typer.Option("--format", metavar="FORMAT", help="For standard output: text, json, markdown, html or junit."),
]
Json = Annotated[bool, typer.Option("--json", help="Short for --format json.")]


Constants = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="SLOT=TEXT|@FILE", help="Fill a slot of the rubric with the same text for every case."
    ),
]


@dataclass(frozen=True)
class Tables:
    """How tables are read."""

    columns: Columns = None
    where: Where = None
    passing: Annotated[
        list[str] | None, typer.Option("--pass", metavar="VALUE", help="The label or verdict that means good work.")
    ] = None
    hide: Annotated[
        list[str] | None, typer.Option("--hide", metavar="PATH", help="A key in the cases that no judge may see.")
    ] = None
    show: Annotated[
        list[str] | None, typer.Option("--show", metavar="PATH", help="A key that is named like truth, but is work.")
    ] = None

    def keywords(self) -> "ReadOptions":
        return {
            "columns": named("--map", self.columns),
            "where": row_filter(self.where),
            "passing": self.passing,
            "hide": self.hide,
            "show": self.show,
        }


@dataclass(frozen=True)
class Reading(Tables):
    """How tables and rubrics are read."""

    constants: Constants = None

    def keywords(self) -> "ReadOptions":
        return {**super().keywords(), "constants": constants_of(self.constants)}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of each parameter that is a dataclass, and hands them over as one."""
    signature = inspect.signature(command)
    groups: dict[str, Any] = {
        name: p.annotation for name, p in signature.parameters.items() if is_dataclass(p.annotation)
    }
    parameters = []
    for name, parameter in signature.parameters.items():
        members = inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        parameters += [member.replace(kind=inspect.Parameter.KEYWORD_ONLY) for member in members]

    @wraps(command)
    def with_groups(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member.name: given.pop(member.name) for member in fields(group)})
        command(**given)

    with_groups.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_groups.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_groups


def constants_of(given: list[str] | None) -> dict[str, str | Path]:
    """`@FILE` names a file, and `@@` stands for a text's own first `@`."""
    return {
        name: Path(text[1:]) if text.startswith("@") and not text.startswith("@@") else text.removeprefix("@")
        for name, text in named("--set", given).items()
    }


def named(option: str, given: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in pairs(option, given):
        if values.setdefault(name, value) != value:
            raise InputError(f"{option} gives {name!r} twice")
    return values


def row_filter(given: list[str] | None) -> dict[str, list[str]]:
    """Several values for one column keep the rows that have any of them."""
    values: dict[str, list[str]] = {}
    for column, value in pairs("--where", given):
        values.setdefault(column, []).append(value)
    return values


def pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    found = []
    for text in given or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{option} {shown(text)}: write NAME=VALUE")
        found.append((name.strip().casefold(), value))
    return found
