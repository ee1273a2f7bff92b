"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from trueup.domain.errors import InputError, shown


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


class Reading(TypedDict):
    columns: dict[str, str]
    where: dict[str, list[str]]


def reading(columns: list[str] | None, where: list[str] | None) -> Reading:
    """`--map` and `--where`, as the keywords of a workflow."""
    return {"columns": dict(pairs("--map", columns)), "where": row_filter(where)}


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
