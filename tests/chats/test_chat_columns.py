"""Which columns become `messages`."""

import json

import polars as pl
import pytest

from trueup.domain.transcript import turns, whole
from trueup.read.chat_columns import with_chat

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
SHAREGPT = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
TEXT, PROMPT = "user: Hi\nassistant: Hello", "Be brief."


def table(row):
    return pl.DataFrame({name: [cell if isinstance(cell, str) else json.dumps(cell)] for name, cell in row.items()})


def telemetry(role, words):
    return [{"role": role, "parts": [{"type": "text", "content": words}]}]


@pytest.mark.parametrize(
    "row",
    [
        {"conversations": SHAREGPT, "system": PROMPT},
        {"contents": CHAT, "systeminstruction": {"parts": [{"text": PROMPT}]}},
        {"messages": CHAT, "system": [{"type": "text", "text": PROMPT}]},
        {"messages": {"system": PROMPT, "messages": CHAT}},
        {"messages": repr([("system", PROMPT), *CHAT])},
        {"chat": [{"role": "system", "content": PROMPT}, *CHAT], "system": PROMPT},
        {
            "gen_ai.input.messages": telemetry("user", "Hi"),
            "gen_ai.output.messages": telemetry("assistant", "Hello"),
            "gen_ai.system_instructions": [{"type": "text", "content": PROMPT}],
        },
    ],
)
def test_the_usual_columns_become_one_list(row):
    frame, used = with_chat(table(row), ())
    assert (frame.columns, used) == (["messages"], [name for name in row if name != "messages"])
    messages = json.loads(frame["messages"][0])
    assert (type(messages), whole(turns(messages))) == (list, f"system: {PROMPT}\n{TEXT}")


@pytest.mark.parametrize(
    ("row", "taken"),
    [
        ({"messages": json.dumps(CHAT, indent=1), "system": "gpt-4o (new prompt)"}, ()),
        ({"messages": CHAT, "system": PROMPT}, ("system",)),
        ({"messages": [{"role": "system", "content": "Own."}, *CHAT], "system": PROMPT}, ()),
        ({"conversation": "c-17", "contents": ["a", "b"], "system": PROMPT}, ()),
        ({"conversation": CHAT, "chat": CHAT}, ()),
        ({"conversation": CHAT}, ("conversation",)),
        ({"conversation": CHAT, "input": "Q", "output": "A"}, ()),
    ],
)
def test_anything_else_is_left_as_it_is(row, taken):
    frame, used = with_chat(table(row), taken)
    assert (frame.rows(), frame.columns, used) == (table(row).rows(), list(row), [])


def test_a_broken_cell_is_kept_for_its_row_to_be_refused():
    frame, _ = with_chat(pl.DataFrame({"chat": [json.dumps(CHAT), "[{broken", None]}), ())
    assert frame["messages"].to_list() == [json.dumps(CHAT), "[{broken", None]


def test_an_image_kept_in_a_column_is_an_attachment():
    frame, used = with_chat(table({"messages": [{"role": "user", "content": "<image>Who?"}], "images": ["a.jpg"]}), ())
    assert (used, turns(json.loads(frame["messages"][0]))[0].attachments) == (["images"], ("image",))
