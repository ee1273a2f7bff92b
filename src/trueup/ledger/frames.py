"""Corpora and judgment tables, kept as Parquet under a hash of their content."""

import io

import polars as pl
from sqlalchemy import select

from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest_bytes
from trueup.ledger.database import Ledger
from trueup.ledger.schema.judging import blobs


def store_corpus(ledger: Ledger, corpus: Corpus) -> str:
    if not ledger.holds(blobs, corpus.id):
        ledger.add_once(blobs, corpus.id, data=_parquet(corpus.frame))
    return corpus.id


def store_frame(ledger: Ledger, frame: pl.DataFrame) -> str:
    data = _parquet(frame)
    key = digest_bytes(data)
    ledger.add_once(blobs, key, data=data)
    return key


def load_frame(ledger: Ledger, key: str) -> pl.DataFrame:
    with ledger.reading() as connection:
        return pl.read_parquet(connection.execute(select(blobs.c.data).where(blobs.c.id == key)).scalar_one())


def load_corpus(ledger: Ledger, key: str) -> Corpus:
    return Corpus(load_frame(ledger, key))


def _parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()
