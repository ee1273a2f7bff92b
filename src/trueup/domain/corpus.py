"""An immutable set of cases, with their full text and sampling weights."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from trueup.domain import transcript
from trueup.domain.case import Case
from trueup.domain.errors import InputError

_BYTES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Corpus:
    frame: pl.DataFrame
    """Text columns only. It has a unique `id`, and a `label` in the scale's spelling (null when undecided)."""

    def __len__(self) -> int:
        return self.frame.height

    @cached_property
    def id(self) -> str:
        """A hash of the content, the same whichever format it was read from."""
        content = hashlib.sha256()
        ordered = pl.DataFrame([self.frame[name] for name in sorted(self.frame.columns)])
        for rows in ordered.iter_slices(1 + len(self) * _BYTES_AT_ONCE // (1 + int(ordered.estimated_size()))):
            rows.write_ndjson(lines := io.BytesIO())
            content.update(lines.getbuffer())
        return content.hexdigest()[:16]

    def column(self, name: str) -> pl.Series:
        """All null where the corpus has no such column."""
        if name in self.frame.columns:
            return self.frame[name]
        return pl.repeat(None, len(self), dtype=pl.String, eager=True).alias(name)

    def cases(self, rows: Sequence[int] | None = None) -> Iterator[Case]:
        for fields in (self.frame if rows is None else self.frame[list(rows)]).iter_rows(named=True):
            yield Case(fields["id"], fields)

    def work_lengths(self) -> pl.Series:
        """The characters of each case's output or last reply; null where the corpus does not hold the work."""
        outputs, chats = self.column("output"), self.column("messages")
        if chats.null_count() < len(chats):
            replies = [
                _last_reply(chat) if output is None else output for output, chat in zip(outputs, chats, strict=True)
            ]
            outputs = pl.Series(replies, dtype=pl.String)
        lengths = outputs.str.len_chars()
        return lengths.fill_null(0) if lengths.null_count() < len(lengths) else lengths

    def by_stage(self) -> dict[str | None, "Corpus"]:
        if "stage" not in self.frame.columns:
            return {None: self}
        return {key[0]: Corpus(part) for key, part in partitions(self.frame, "stage").items()}


def partitions(frame: pl.DataFrame, *keys: str) -> dict[tuple[Any, ...], pl.DataFrame]:
    """The rows of each key, in order of appearance. Where all have one key, nothing is copied."""
    if frame.height and all(frame[key].eq_missing(frame[key][0]).all() for key in keys):
        return {frame.select(keys).row(0): frame}
    return frame.partition_by(keys, as_dict=True)


def _last_reply(messages: str | None) -> str | None:
    try:
        return transcript.last_reply(transcript.turns(transcript.parsed(messages)))[1]
    except InputError:
        return None  # Recorded verdicts need no readable transcript.
