import pytest

from trueup.domain.exchange import Reply
from trueup.features.compare.reply_field import read_field

FIRST = "findings[0].kind"


@pytest.mark.parametrize(
    ("text", "path", "found"),
    [
        ('Here:\n```json\n{"Findings": [{"kind": " manual "}, {"kind": "x"}]}\n```', FIRST, "manual"),
        ('{"findings": [{"kind": "manual"}]}', "kind", "manual"),
        ('{"findings": []}', FIRST, "(none)"),
        ("[]", "[0].kind", "(none)"),
        ('{"blocks": false}', "blocks", "false"),
        ('{"confidence": 0}', "$.confidence", "0"),
        ('<think>{"kind": "x"}</think>{"kind": "y"}', "kind", "y"),
        ('{"findings": [{"title": "t"}]}', FIRST, "unreadable"),
        ('{"findings": [{"kind": null}]}', FIRST, "unreadable"),
        ('{"other": []}', FIRST, "unreadable"),
        ('{"findings": [{"kind": "x"}', "kind", "unreadable"),
        ('{"kind": "x"} {"kind": "y"}', "kind", "conflicting"),
    ],
)
def test_the_class_or_why_there_is_none(text, path, found):
    judgment = read_field(Reply(text), path)
    assert (judgment.verdict or judgment.cause) == found


def test_a_reply_that_was_cut_off_has_no_class():
    assert read_field(Reply('{"findings": []}', "length"), FIRST).cause == "cut_off"
