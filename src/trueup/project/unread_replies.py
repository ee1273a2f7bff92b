"""Shows one of the replies that held no verdict, with the `parse` that would read it."""

import polars as pl

from trueup.domain.report import UnreadReply
from trueup.domain.rubric import Rubric
from trueup.judging.replies.parse_advice import suggest_parse

_CAUSES = ("unreadable", "off_scale", "conflicting")
_REPLIES_TRIED = 50


def unread_reply(judgments: pl.DataFrame, rubrics: dict[str, Rubric]) -> UnreadReply | None:
    unread = judgments.filter(pl.col("cause").is_in(_CAUSES), pl.col("reason").is_not_null())
    if unread.is_empty():
        return None
    variant = unread["variant"][0]
    replies = unread.filter(pl.col("variant").eq_missing(variant))["reason"].head(_REPLIES_TRIED).to_list()
    rubric = rubrics.get(variant)
    # Our own prompt says how to answer, and a rule for a few stray replies would lose the many.
    asked = judgments.filter(pl.col("variant").eq_missing(variant)).height
    if rubric is None or not (rubric.is_template or rubric.parse) or 20 * unread.height <= asked:
        return UnreadReply(reply=replies[0])
    return UnreadReply(reply=replies[0], parse=suggest_parse(replies, rubric.answers))
