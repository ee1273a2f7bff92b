"""Two files of verdicts, from before and after a change, as the two variants of one table."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from trueup.domain.errors import InputError, listed, shown
from trueup.read.options import TableOptions
from trueup.read.table import Table, read_table


def two_runs(old: str | None, new: str | None, options: TableOptions) -> Table | None:
    """Each variant is named as its file was. None unless both are files."""
    if not (old and new and Path(old).is_file() and Path(new).is_file()):
        return None
    tables = {name: read_table(name, options, "verdicts") for name in (old, new)}
    for table in tables.values():
        if len(variants := table.spellings("variant")) > 1:
            raise InputError(f"{table.source}: holds {listed(variants)}. Choose with --where variant=NAME.")
    if all(table.tool and "output" in table for table in tables.values()):
        pairs = tables[old].frame.join(tables[new].frame, on="id", maintain_order="left")
        for name in pairs.filter(pl.col("output") != pl.col("output_right"))["id"]:
            raise InputError(
                f"{old} and {new} hold different outputs for {shown(name)}, so they differ in more than the judge. "
                "Have the tool score one set of outputs again."
            )
    frames = (table.frame.with_columns(variant=pl.lit(name)) for name, table in tables.items())
    notes = tuple(f"{table.source}: {note}" for table in tables.values() for note in table.notes)
    return replace(tables[new], frame=pl.concat(frames, how="diagonal"), source=f"{old} and {new}", notes=notes)
