"""One chat in every form, and what is refused."""

import json

import pytest

from trueup.domain import transcript
from trueup.domain.case import Case
from trueup.domain.errors import InputError
from trueup.domain.transcript import NoReplyError, attachments, is_chat, is_message, last_reply, parsed, turns, whole
from trueup.features.probe.mutant import Mutant, Mutation, work_of

ASK, REPLY, ARGS, FOUND = "Where is it?", "It has shipped.", {"n": 7}, {"state": "shipped"}
ARGS_TEXT, FOUND_TEXT = json.dumps(ARGS), json.dumps(FOUND)
PIXEL = "data:image/png;base64,iVBORw0KGgo="


def said(role, *parts, key="content"):
    return {"role": role, key: list(parts)}


def parts(role, *items):
    return said(role, *items, key="parts")


def text(words):
    return {"type": "text", "text": words}


USER, ASSISTANT = {"role": "user", "content": ASK}, {"role": "assistant", "content": REPLY}
OPENAI_CALL = {"id": "c", "type": "function", "function": {"name": "find", "arguments": ARGS_TEXT}}
USE = {"type": "tool_use", "id": "c", "name": "find", "input": ARGS}
LANGCHAIN = [
    {"type": "human", "content": ASK, "additional_kwargs": {}, "name": None},
    {"type": "ai", "content": [USE], "tool_calls": [{"name": "find", "args": ARGS, "id": "c", "type": "tool_call"}]},
    {"type": "tool", "content": FOUND_TEXT, "tool_call_id": "c", "status": "success"},
    {"type": "ai", "content": REPLY, "tool_calls": [], "response_metadata": {"model_name": "m"}},
]
CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
INVOKED = {"state": "result", "toolCallId": "c", "toolName": "find", "args": ARGS, "result": FOUND}
UNNAMED = {
    "openai": [
        USER,
        {"role": "assistant", "content": None, "tool_calls": [OPENAI_CALL]},
        {"role": "tool", "tool_call_id": "c", "name": "find", "content": FOUND_TEXT},
        ASSISTANT,
    ],
    "anthropic": [
        USER,
        said("assistant", {"type": "thinking", "thinking": "Hm."}, USE),
        said("user", {"type": "tool_result", "tool_use_id": "c", "content": [text(FOUND_TEXT)]}),
        said("assistant", text(REPLY)),
    ],
}
NAMED = {
    "anthropic server tool": [
        USER,
        said(
            "assistant",
            USE | {"type": "server_tool_use"},
            {"type": "web_search_tool_result", "tool_use_id": "c", "content": [FOUND | {"encrypted_content": "x"}]},
            text(REPLY),
        ),
    ],
    "responses": [
        USER,
        {"type": "reasoning", "id": "r", "summary": []},
        {"type": "function_call", "call_id": "c", "name": "find", "arguments": ARGS_TEXT},
        {"type": "function_call_output", "call_id": "c", "output": FOUND_TEXT},
        {"type": "message", **said("assistant", {"type": "output_text", "text": REPLY, "annotations": []})},
    ],
    "responses built-in": [
        USER,
        {"type": "mcp_call", "id": "c", "name": "find", "arguments": ARGS_TEXT, "output": FOUND_TEXT},
        ASSISTANT,
    ],
    "gemini": {
        "contents": [
            {"parts": [{"text": ASK}]},
            parts("model", {"text": "Hm.", "thought": True}, {"functionCall": {"name": "find", "args": ARGS}}),
            parts("user", {"functionResponse": {"name": "find", "response": FOUND}}),
            parts("model", {"text": REPLY, "thoughtSignature": "x"}),
        ]
    },
    "gemini sdk": [
        parts("user", {"text": ASK, "inline_data": None}),
        parts("model", {"text": None, "function_call": {"name": "find", "args": ARGS, "id": None}}),
        parts("user", {"function_response": {"name": "find", "response": FOUND, "parts": None}}),
        parts("model", {"text": REPLY, "thought": None}),
    ],
    "opentelemetry": [
        parts("user", {"type": "text", "content": ASK}),
        parts("assistant", {"type": "tool_call", "id": "c", "name": "find", "arguments": ARGS}),
        parts("tool", {"type": "tool_call_response", "id": "c", "response": FOUND}),
        parts("assistant", {"type": "text", "content": REPLY}) | {"finish_reason": "stop"},
    ],
    "bedrock": [
        said("user", {"text": ASK}, {"cachePoint": {"type": "default"}}),
        said("assistant", {"toolUse": {"toolUseId": "c", "name": "find", "input": ARGS}}),
        said("user", {"toolResult": {"toolUseId": "c", "content": [{"json": FOUND}]}}),
        said("assistant", {"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": REPLY}),
    ],
    "ai sdk": [
        parts("user", text(ASK)),
        parts(
            "assistant",
            {"type": "step-start"},
            {"type": "tool-find", "toolCallId": "c", "state": "output-available", "input": ARGS, "output": FOUND},
            text(REPLY),
        ),
    ],
    "ai sdk 4": [
        USER | parts("user", text(ASK)),
        ASSISTANT | parts("assistant", {"type": "tool-invocation", "toolInvocation": INVOKED}, text(REPLY)),
    ],
    "ai sdk without parts": [USER, ASSISTANT | {"toolInvocations": [INVOKED]}],
    "ai sdk model messages": [
        USER,
        said("assistant", {"type": "tool-call", "toolCallId": "c", "toolName": "find", "input": ARGS}),
        said("tool", {"type": "tool-result", "toolName": "find", "output": {"type": "json", "value": FOUND}}),
        ASSISTANT | parts("assistant", text(REPLY)),
    ],
    "langchain": {"messages": LANGCHAIN},
    "langchain dicts": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "langchain constructors": [
        {"lc": 1, "type": "constructor", "id": ["langchain", CLASSES[message["type"]]], "kwargs": message}
        for message in LANGCHAIN
    ],
    "langchain pairs": [["human", ASK], *LANGCHAIN[1:3], ["ai", REPLY]],
    "sharegpt": [
        {"from": "human", "value": ASK},
        {"from": "function_call", "value": json.dumps({"name": "find", "arguments": ARGS})},
        {"from": "observation", "value": FOUND_TEXT},
        {"from": "gpt", "value": REPLY},
    ],
}
FORMS = UNNAMED | NAMED


@pytest.mark.parametrize("write", [json.dumps, repr])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_text(form, write):
    chat = parsed(write(FORMS[form]))
    name = "[result of find] " if form in NAMED else ""
    before = f"user: {ASK}\nassistant: [calls find({ARGS_TEXT})]\ntool: {name}{FOUND_TEXT}"
    assert last_reply(turns(chat)) == (before, REPLY)
    assert (is_chat(chat), attachments(chat)) == (True, ())
    assert all(map(is_message, transcript.unwrapped(chat)))


@pytest.mark.parametrize("form", FORMS)
def test_a_twin_differs_only_in_its_last_reply(form):
    base = Case("a", {"messages": json.dumps(FORMS[form])})
    twin = Mutant.of(base, "negation", Mutation("It is lost.", "turned"), flawed=True).case
    assert (work_of(base), work_of(twin)) == (REPLY, "It is lost.")
    assert last_reply(turns(twin.value("messages"))) == (last_reply(turns(FORMS[form]))[0], "It is lost.")


def test_assistant_messages_in_a_row_are_one_reply_and_later_turns_are_no_part_of_it():
    thanks = {"role": "user", "content": "Wrong!"}
    chat = turns([USER, {"role": "assistant", "content": "One moment."}, ASSISTANT, thanks])
    assert last_reply(chat) == (f"user: {ASK}", f"One moment.\n{REPLY}")
    assert whole(transcript.after_reply(chat)) == "user: Wrong!"


@pytest.mark.parametrize(
    ("new", "expected"), [("A\nX\nC", ["A", "X", "C"]), ("A\nB\nC\nD", ["A", "B", "C\nD"]), ("X", ["X", "", ""])]
)
def test_a_change_to_a_reply_of_several_messages_stays_in_its_message(new, expected):
    chat = [{"role": "assistant", "content": words} for words in "ABC"]
    assert [message["content"] for message in transcript.with_reply_text(chat, new)] == expected


@pytest.mark.parametrize("chat", [[], [USER], {"messages": []}])
def test_a_chat_without_a_reply(chat):
    with pytest.raises(NoReplyError):
        last_reply(turns(chat))
    assert work_of(Case("a", {"messages": json.dumps(chat)})) is None


def test_a_response_cut_off_in_its_reasoning_has_an_empty_reply():
    assert last_reply(turns([USER, ASSISTANT, USER, {"type": "reasoning", "summary": []}]))[1] == ""


def test_code_that_gemini_ran():
    ran = {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "no"}}
    chat = [parts("model", {"executableCode": {"language": "PYTHON", "code": "1/0"}}, ran)]
    assert whole(turns(chat)) == "assistant: [calls code_execution(1/0)]\ntool: [result of code_execution] [error] no"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "assistant", "text": "SECRET"}, "has no content, and cannot read the key 'text'"),
        ({"role": "assistant", "content": "", "utterance": "SECRET words"}, "the key 'utterance'"),
        ({"role": "assistant", "tool_calls": [OPENAI_CALL], "body": "SECRET"}, "the key 'body'"),
        (ASSISTANT | {"tool_results": ["SECRET"]}, "under 'tool_results'"),
        (said("assistant", {"type": "hologram", "rays": "SECRET"}), "a part of type 'hologram'"),
        (said("assistant", {"type": "text", "value": "SECRET"}), "with the keys 'type', 'value'"),
        (said("assistant", {"text": "A"}, {"rays": "SECRET"}), "a part with the keys 'rays'"),
        (parts("model", {"rays": "SECRET"}), "a part with the keys 'rays'"),
        ({"type": "item_reference", "id": "SECRET"}, "an item of type 'item_reference'"),
        ({"speaker": "SECRET"}, "has no role: its keys are 'speaker'"),
        ({"role": "assistant", "tool_calls": [{"arguments": "SECRET"}]}, "a tool call must be an object with a name"),
    ],
)
def test_unknown_content_is_named_without_its_text(message, cause):
    with pytest.raises(InputError, match=f"^message 2.*{cause}") as raised:
        turns([USER, message])
    assert "SECRET" not in str(raised.value)


def test_alternative_replies_are_not_joined():
    reply = NAMED["opentelemetry"][-1]
    with pytest.raises(InputError, match="messages 2 and 3 are alternative replies"):
        turns([USER, reply, reply])


@pytest.mark.parametrize("data", [{"type": "file", "name": "a.py"}, {"type": "text", "text": "A", "score": 1}, FOUND])
def test_json_from_a_tool_or_as_an_answer_is_shown_whole(data):
    (turn,) = turns([said("tool", data)])
    assert (turn.text, turn.attachments, attachments(data)) == (json.dumps(data), (), ())
    assert turns([{"role": "assistant", "content": data | {"type": "refund"}}])[0].text.count("refund") == 1


@pytest.mark.parametrize(
    ("part", "kind"),
    [
        ({"type": "image_url", "image_url": {"url": PIXEL}}, "image"),
        ({"type": "input_audio", "input_audio": {"data": "AA==", "format": "wav"}}, "audio"),
        ({"type": "input_file", "file_id": "f"}, "file"),
        ({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "AA=="}}, "file"),
        ({"fileData": {"mimeType": "video/mp4", "fileUri": "gs://b/v"}}, "video"),
        ({"image": {"format": "png", "source": {"bytes": "AA=="}}}, "image"),
        ({"type": "blob", "modality": "audio", "content": "AA=="}, "audio"),
        ({"type": "file", "mediaType": "image/png", "url": PIXEL}, "image"),
    ],
)
def test_an_attachment_is_found_wherever_it_stands(part, kind):
    in_result = said("user", {"type": "tool_result", "content": [part]})
    assert [turn.attachments for turn in turns([said("user", part), in_result])] == [(kind,), (kind,)]
    assert attachments(json.dumps([text(ASK), part])) == attachments({"page": part}) == (kind,)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Terms"}},
        {"document": {"format": "txt", "source": {"bytes": "VGVybXM="}}},
        {"inlineData": {"mimeType": "text/plain", "data": "VGVybXM="}},
        {"type": "file", "file": {"file_data": "data:text/plain;base64,VGVybXM="}},
    ],
)
def test_a_document_of_plain_text_is_shown(part):
    assert turns([said("user", part)]) == [transcript.Turn("user", "[document]\nTerms")]


def test_data_uris():
    assert attachments(PIXEL) == attachments(f"See ![this]({PIXEL})") == ("image",)
    assert attachments(f'<link rel="icon" href="{PIXEL}">') == ()


@pytest.mark.parametrize(
    "value", [{"role": "admin", "name": "x"}, {"from": "Ann", "value": 3}, {"type": "tool"}, {"parts": ["bolt"]}, 3]
)
def test_other_values_are_no_messages(value):
    assert (is_message(value), is_chat([value]), attachments(value)) == (False, False, ())


def test_cells_as_pandas_writes_them():
    from_parquet = "[{'role': 'user', 'content': array([{'text': 'a} {b'}], dtype=object)}\n {'role': 'ai', 'x': nan}]"
    objects = "[HumanMessage(content='a} {b', additional_kwargs={}), AIMessage(content='')]"
    for cell in (from_parquet, objects, "[('user', 'a} {b'), ('ai', '')]"):
        assert whole(turns(parsed(cell))) == "user: a} {b\nassistant: "
    for cell in ("[{'role': open('x')}]", "[{'role': 'user'} ... {'role': 'ai'}]", "[1] says so"):
        assert parsed(cell) == cell


@pytest.mark.parametrize(
    "last",
    [{"role": "bot", "content": "Five"}, {"role": "Agent", "content": "Five"}, {"from": "gpt-4", "value": "Five"}],
)
def test_the_usual_names_of_speakers_are_known(last):
    chat = [USER, ASSISTANT, {"role": "customer", "content": "Sum?"}, last]
    assert last_reply(turns(chat)) == (f"user: {ASK}\nassistant: {REPLY}\nuser: Sum?", "Five")


def test_an_unknown_speaker_is_refused_only_where_it_may_give_the_reply():
    other = {"role": "oracle", "content": "Five"}
    for chat in ([USER, ASSISTANT, USER, other], [USER, other, USER]):
        with pytest.raises(InputError, match="oracle") as raised:
            last_reply(turns(chat))
        assert not isinstance(raised.value, NoReplyError)
    assert last_reply(turns([other, ASSISTANT])) == ("oracle: Five", REPLY)


@pytest.mark.parametrize("key", ["args_json", "query"])
def test_arguments_under_an_unknown_key_are_refused(key):
    bare = {"id": "1", "name": "f"}
    assert whole(turns([{"role": "assistant", "tool_calls": [bare]}])) == "assistant: [calls f()]"
    with pytest.raises(InputError, match=key):
        turns([{"role": "assistant", "tool_calls": [bare | {key: "x"}]}])


def test_what_stands_beside_a_wrapped_chat_is_shown_or_refused():
    for key in ("system_prompt", "instructions"):
        assert whole(turns({key: "Be brief.", "messages": [USER]})) == f"system: Be brief.\nuser: {ASK}"
    for key in ("answer", "context"):
        with pytest.raises(InputError, match=key):
            turns({"messages": [USER, ASSISTANT], key: "Five"})
