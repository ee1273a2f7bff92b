"""Recorded replies, such as a batch's, read as the replies of a live judge are."""

from trueup.domain.errors import InputError, shown
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.read.cells import text_series
from trueup.read.table import Table

_ANY_SCORE = Scale("ordinal", ())


def with_replies_read(verdicts: Table, scale: Scale, rubric: Rubric | None) -> Table:
    """A table that holds its verdicts is left as it is."""
    if "reply" not in verdicts or "verdict" in verdicts or "score" in verdicts:
        return verdicts
    from trueup.domain.exchange import Reply
    from trueup.judging.parsing import read_reply

    parse = rubric.parse if rubric else None
    read = {text: read_reply(Reply(text), scale, parse) for text in verdicts.spellings("reply")}
    if scale.kind == "binary" and any(
        read_reply(Reply(text), _ANY_SCORE, parse).score not in (None, 0, 1)
        for text, said in read.items()
        if said.cause
    ):
        # Among scores of 8 and 9, a 1 is no pass.
        read = {text: read_reply(Reply(text), scale, parse, dict.fromkeys(("0", "1"))) for text in read}
    if read and not any(judgment.verdict for judgment in read.values()):
        raise InputError(
            f"{verdicts.source}: no reply holds a verdict that is {scale.describe()}. The first is "
            f"{shown(next(iter(read)))}. Say how to read it in a rubric's `parse:`, and give that with --rubric."
        )
    judgments = [read.get(text) for text in verdicts.frame["reply"]]
    frame = verdicts.frame
    for name in ("verdict", "score", "cause", "reason"):
        found = text_series(name, [judgment and getattr(judgment, name) for judgment in judgments])
        frame = frame.with_columns(found.fill_null(frame[name]) if name in verdicts else found)
    return verdicts.using(frame)
