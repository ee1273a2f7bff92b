import json
from pathlib import Path

import pytest

import trueup

JUDGE = "openai:gpt-4o-mini"
CASE = {
    "question": "Why?",
    "response": r"So {question} \1",
    "diet": "vegan",
    "meta": {"docs": [{"title": "T"}]},
    "contexts": ["one", "two"],
    "urgent": False,
    "reasoning": "THE LABELLER'S",
    "label": "pass",
}
WORK = CASE["response"]


def first_request(prompt, name="prompt.txt", cases=(CASE,), **options):
    Path(name).write_text(prompt)
    return trueup.estimate(list(cases), name, JUDGE, **options).estimates[0].request.messages


def sent(prompt, **options):
    (message,) = first_request(prompt, **options)
    return message["content"]


@pytest.mark.parametrize(
    "slot",
    [
        *("{response}", "{output}", "{Response}", "{answer}", "{{response}}", "{{ response }}", "{{{response}}}"),
        *("{{item.response}}", "{{ response | trim }}", "__RESPONSE__", "${response}", "$response", "{$response}"),
        *("$RESPONSE$", "<<response>>", "%(response)s", "{response!s}"),
    ],
)
def test_each_syntax_is_filled_once_and_nothing_is_added(slot):
    assert sent(f"\nGrade this.\nAnswer: {slot}\n") == f"\nGrade this.\nAnswer: {WORK}\n"


@pytest.mark.parametrize(
    "literal",
    [
        '{"label": "PASS" or "FAIL", "inner": {"n": 1}}',
        '{"reasoning": "{reasoning}", "score": {score}}',
        '```python\nprint(f"{response} {name}")\nusers = {diet}\n```',
        "Call `get({diet})` or GET /users/{diet}, as in f'{diet}'.",
        r"\frac{diet}{b} and x_{i} and \boxed{answer}, for $5 or $diet + 1$",
        "{your answer here}, an empty {} or __init__, and __NOT__ this",
        "```\nScore: {score}\n```",
    ],
)
def test_examples_and_code_are_no_slots(literal):
    assert sent(f"Answer: {{response}}\n{literal}") == f"Answer: {WORK}\n{literal}"


@pytest.mark.parametrize(
    ("prompt", "filled"),
    [
        (
            '{diet}: {{"label": "x", "why": "{{reasoning}}"}} {response}',
            'vegan: {"label": "x", "why": "{reasoning}"} W',
        ),
        ("```\n{response}\n```", "```\nW\n```"),
        ("```sql\n{response}\n```", "```sql\nW\n```"),
        ('{\n  "q": "{question}",\n  "a": """{response}"""\n}', '{\n  "q": "Why?",\n  "a": """W"""\n}'),
        ("Is `{response}` right for `{question}`?", "Is `W` right for `Why?`?"),
        ('{"q": "{question}", "a": "{response}"} {question}', '{"q": "Why?", "a": "W"} Why?'),
        ("{ diet } {{ .Response }}", "vegan W"),
        ("{{ item.response | trim }} {{ meta | trim }}", 'W {"docs": [{"title": "T"}]}'),
        ("Answer: `{response}`", "Answer: `W`"),
        ("{{meta.docs[0].title}} {meta[docs][0][title]} {{output}}", "T T W"),
        ("{% for c in contexts %}- {{ c }}\n{% endfor %}{{ response }}", "- one\n- two\nW"),
        ("{% if urgent %}Hurry. {% endif %}{{ response }} {{ meta }}", 'W {"docs": [{"title": "T"}]}'),
        ("It costs ${diet}. {response}", "It costs $vegan. W"),
    ],
)
def test_slots_are_filled_as_the_prompts_own_code_would(prompt, filled):
    assert sent(prompt) == filled.replace("W", WORK).replace(f"{WORK}hy", "Why")


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("{response} by {policy}", "{policy}"),
        ("Follow {policy}.", "{policy}"),
        ("{{response}} {{House Rules}}", "{{House Rules}}"),
        ("{response}\nPolicy: {company policy}", "{company policy}"),
        ("Compare {0} with {1} and grade.", "{0}"),
        ("{{ diet | trim }} {response}", "would not fill {response}"),
        ("{{ diet | trim }}", "a slot that shows the work"),
        ("---\nconstants: {polcy: x}\n---\n{response}", "no slot for the constant 'polcy'"),
        ("__RESPONSE__ __POLICY__", "__POLICY__"),
        ("{response}\n```\n{policy}\n```", "{policy}"),
        ("{{response}} {{meta.docs[3].title}}", "{{meta.docs[3].title}}"),
        ("{{response}} {{ rules | join(', ') }}", "rules"),
        ("<<history>>\nIs it good?", "<<history>>"),
        ("Question: {}\nAnswer: {}", "{}"),
        ("{{#each contexts}}{{this}}{{/each}} {{response}}", "Handlebars"),
        ("{response} {label}", "gives the answer away"),
        ("{% if label == 'pass' %}Be kind.{% endif %} {{ response }}", "gives the answer away"),
        ("{{ response.__class__.__mro__ | list }}", "SecurityError"),
        ("{% include 'secret.txt' %}{{ response }}", "no loader"),
    ],
)
def test_a_slot_that_cannot_be_filled_is_refused_by_name(prompt, named):
    with pytest.raises(trueup.InputError) as refusal:
        first_request(prompt)
    assert named in str(refusal.value)


def test_work_that_is_json_stays_text_in_jinja_unless_the_prompt_reaches_into_it():
    cases = [{"output": '{"ok": true, "n": 1.10}', "label": "pass"}]
    assert sent("{{ output | trim }} {{ output | length }}", cases=cases) == '{"ok": true, "n": 1.10} 23'
    assert sent("{% if output.ok %}{{ output }}{% endif %}", cases=cases) == cases[0]["output"]


def test_the_report_lists_what_was_left_as_written():
    report = trueup.estimate([CASE], {"text": "{response} at /data/{diet}, like `{name}`"}, JUDGE)
    assert report.read.rubrics[0].left_as_written == ["{diet}", "{name}"]


def test_a_slot_takes_a_columns_own_name_or_its_mapped_one():
    cases = [{"essay": "E", "gold": "G", "human": "pass"}]
    columns = {"output": "essay", "label": "human", "target": "gold", "predicted": "essay"}
    assert sent("{essay} {output} {predicted} {gold} {target}", cases=cases, columns=columns) == "E E E G G"
    with pytest.raises(trueup.InputError, match="may not see the column 'human'"):
        sent("{predicted} {target} {human}", cases=cases, columns=columns)


def test_a_prompt_over_the_users_own_columns_needs_no_output():
    assert sent("{article} {summary}", cases=[{"article": "A", "summary": "S", "label": "pass"}]) == "A S"
    with pytest.raises(trueup.InputError, match="no 'output' column"):
        sent("Follow {policy}.", cases=[{"policy": "P", "essay": "Some words here.", "label": "pass"}])


def test_a_rubric_without_a_slot_for_the_work_stays_inside_our_prompt():
    system, user = first_request("Is it {diet}, in {tone} words?", constants={"tone": "kind"})
    assert "Is it [the diet part], in kind words?" in system["content"]
    assert "vegan" in user["content"] and WORK in user["content"]


def test_raw_false_keeps_braces_and_the_version():
    text = "Fail any {name} or {{output}} that is left."
    assert text in first_request(f"---\nraw: false\n---\n{text}")[0]["content"]
    assert trueup.Rubric(text=text, raw=False).version == trueup.Rubric(text=text).version


def test_constants_fill_slots_and_change_the_version(cli, provider):
    Path("prompt.txt").write_text("{policy} {tone}: {response}")
    Path("policy.md").write_text("No {guessing}.\n")
    Path("cases.jsonl").write_text(json.dumps(CASE))

    def version(tone):
        given = "--set", "policy=@policy.md", "--set", f"tone={tone}"
        ran = cli("calibrate", "cases.jsonl", "--rubric", "prompt.txt", "--judge", JUDGE, *given, "--json")
        return ran.json["results"][0]["rubric_version"]

    assert version("@@home") != version("dry")
    assert provider.requests[0].body["messages"] == [{"role": "user", "content": f"No {{guessing}}. @home: {WORK}"}]
    with pytest.raises(trueup.InputError, match="--set: no rubric has a slot 'polcy'"):
        sent("{response}", constants={"polcy": "x"})
    with pytest.raises(trueup.InputError, match="that slot shows the work"):
        sent("{response}", constants={"response": "x"})


SHOTS = [("system", "Be {diet}."), ("user", "Answer: x"), ("assistant", "FAIL"), ("user", "Answer: {response}")]
MESSAGES = [{"role": role, "content": text} for role, text in SHOTS]
FILLED = [
    {"role": role, "content": text.replace("{diet}", "vegan").replace("{response}", WORK)} for role, text in SHOTS
]


@pytest.mark.parametrize(
    ("name", "text", "places"),
    [
        ("p.json", json.dumps(MESSAGES), (0, 1, 2, 3)),
        ("p.prompt.yml", json.dumps({"model": "m", "messages": MESSAGES}), (0, 1, 2, 3)),
        ("p.txt", "".join(f"<|im_start|>{role}\n{text}\n<|im_end|>\n" for role, text in SHOTS), (0, 1, 2, 3)),
        ("p.prompty", "".join(f"{role}:\n{text}\n\n" for role, text in SHOTS), (0, 1, 2, 3)),
        ("p.md", "---\nsystem: Be {diet}.\n---\nAnswer: {response}", (0, 3)),
        ("p.json", json.dumps({"system_prompt": "Be {diet}.", "prompt_template": "Answer: {response}"}), (0, 3)),
    ],
)
def test_a_prompt_may_be_several_messages(name, text, places):
    assert first_request(text, name) == [FILLED[place] for place in places]


def test_both_providers_get_what_the_dry_run_shows(provider):
    shown = first_request(json.dumps(MESSAGES), "p.json")
    trueup.judge([CASE], "p.json", [JUDGE, "anthropic:claude-haiku-4-5"], concurrency=1)
    bodies = {request.path: request.body for request in provider.requests}
    assert bodies["/v1/chat/completions"]["messages"] == shown
    assert "response_format" not in bodies["/v1/chat/completions"]
    assert (bodies["/v1/messages"]["system"][0]["text"], bodies["/v1/messages"]["messages"]) == ("Be vegan.", shown[1:])


def test_another_example_is_another_request(provider):
    for answer in ("FAIL", "PASS"):
        messages = [*MESSAGES[:2], {"role": "assistant", "content": answer}, MESSAGES[3]]
        trueup.judge([CASE], {"messages": messages}, JUDGE)
    assert len(provider.requests) == 2


def test_a_system_message_reaches_the_judge_inside_our_prompt_too():
    assert (
        "You are a chef.\n\nIs it tasty?"
        in first_request("---\nsystem: You are a chef.\n---\nIs it tasty?")[0]["content"]
    )


def test_a_program_gets_a_template_filled_and_columns_under_the_rubrics_names():
    seen = []
    trueup.judge([CASE], {"text": "{question} {response}"}, lambda case: seen.append(case) or True)
    assert (seen[0]["rubric"], seen[0]["question"], seen[0]["input"]) == (f"Why? {WORK}", "Why?", "Why?")


def test_a_case_that_lacks_a_path_gets_no_verdict_and_no_call(provider):
    report = trueup.judge([CASE, CASE | {"meta": {"docs": []}}], {"text": "{{meta.docs[0].title}} {{output}}"}, JUDGE)
    assert [row.get("cause") for row in report.verdicts] == [None, "unfilled"]
    assert len(provider.requests) == 1


def test_a_dry_run_for_a_build_holds_no_case_text():
    Path("p.txt").write_text("{response}")
    report = trueup.estimate([CASE], "p.txt", JUDGE)
    assert WORK in trueup.format_report(report)
    assert all("So " not in trueup.format_report(report, format) for format in ("markdown", "junit"))
