"""`replay:FILE`: answers call by call from a verdict table of one judge and variant."""

import json
from typing import Any

import polars as pl

from trueup.backends.base import Backend, BackendOptions
from trueup.domain.digest import digest_bytes
from trueup.domain.errors import InputError, listed
from trueup.domain.exchange import RECORDED, Finish, Reply, Request
from trueup.domain.label_words import VERDICT
from trueup.domain.scale import UNDECIDED, folded, number
from trueup.read.passing import require_direction
from trueup.read.table import read_table
from trueup.read.verdicts import answer_column, details, keyed

_FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "content_filter": "refused",
    "refusal": "refused",
}


class Replay(Backend):
    style = "replay"
    concurrency = 64

    def __init__(self, setup: BackendOptions) -> None:
        table = keyed(read_table(setup.root / setup.judge.target, setup.options, "verdicts"))
        for column in ("judge", "variant", "criterion"):
            if len(names := table.spellings(column)) > 1:
                raise InputError(
                    f"{table.source}: replay needs one {column}, not {listed(names, 4)}. "
                    f"Choose with --where {column}=NAME."
                )
        self.model = table.frame["judge"][0]
        self._answer = answer_column(table) if "reply" not in table or {"verdict", "score"} & {*table.columns} else None
        if self._answer:
            require_direction(table, self._answer, VERDICT)
        table = table.using(table.frame.with_columns(details(table, None)))
        kept = (self._answer, "reason", "reply", "finish_reason", "score", "detail")
        used = [name for name in dict.fromkeys(kept) if name and name in table]
        frame = table.frame.select("id", pl.col("trial").rank("dense"), pl.col("order").fill_null("ab"), *used)
        self.most_trials = frame["trial"].n_unique()
        self.fingerprint = digest_bytes(b"replayed" + frame.write_ndjson().encode())
        self._rows = {(row["id"], row["trial"], row["order"]): row for row in frame.iter_rows(named=True)}
        self.case_ids = frozenset(frame["id"])

    async def send(self, request: Request) -> Reply:
        case, trial, order, wants_text = json.loads(request.user)
        row: dict[str, Any] = self._rows.get((case, trial, order or "ab"), {})
        finish = _FINISHES.get(folded(row.get("finish_reason") or ""), "stop")
        if self._answer is None or (wants_text and "reply" in row):
            return Reply(row.get("reply") or "", finish, self.model, usd=0.0)
        answer = row.get(self._answer) or ""
        recorded = [answer, row.get("reason"), number(row.get("score") or ""), row.get("detail")]
        text = "" if folded(answer) in UNDECIDED else RECORDED + json.dumps(recorded)
        return Reply(text, finish, self.model, usd=0.0)

    def most_usd(self, request: Request) -> float:
        return 0.0


open_backend = Replay
