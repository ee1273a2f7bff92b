from pathlib import Path

import pytest

from trueup.domain.errors import InputError
from trueup.domain.family import family_of
from trueup.read.rubric import read_rubric
from trueup.read.settings import read_settings


def rubric(text, name="rubric.md"):
    Path(name).write_bytes(text.encode())
    return read_rubric(name)


def test_a_version_follows_the_content_and_not_the_saving():
    plain = rubric("Is it right?\nIs it kind?\n")
    assert rubric("\ufeffIs it right?\r\nIs it kind?\r\n\r\n", "other.txt").version == plain.version
    assert rubric("Is it right?\nIs it brief?\n").version != plain.version


def test_yes_and_no_stay_words_in_front_matter():
    assert rubric("---\nclasses: [yes, no, off]\n---\nWhich?").classes == ("yes", "no", "off")


def test_prose_between_rules_is_not_front_matter():
    assert "Be strict" in rubric("---\nBe strict.\n---\nIs it right?").text
    assert "Scale: 1 to 5" in rubric("Is it right?\n\n---\nScale: 1 to 5").text


@pytest.mark.parametrize(
    "text",
    [
        "Grade it.\n\n---\n\ncriteria: accuracy and tone\n\n---\n\nBe brief.",
        "Review\n------\nscale: 1 (poor) to 5 (good)",
        "Grade it.\n---\ncriteria:\n- It is right\n- It is polite\n\n---\nBe brief.",
        'Grade it.\n---\nReply with:\n{\n "passing": true,\n "reason": ""\n}',
        "---\nBe strict: always.\ncriteria: accuracy\n---\nGrade it.",
    ],
)
def test_prose_may_use_the_name_of_a_setting_under_a_rule(text):
    assert rubric(text).text == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  \n", "the rubric is empty"),
        ("---\nclases: [a, b]\n---\nx", "Did you mean 'classes'"),
        ("---\nname: x\nclasses: [a, b\n---\nx", "line 4: not valid YAML"),
        ("---\nclasses: [a, A]\n---\nx", "two or more different names"),
        ("# Title\n---\nclasses: [a, b]\n---\nx", "line 3: 'classes' would be sent to the judge as prose"),
        ("---\npairwise: true\nx", "line 2: 'pairwise' would be sent"),
        ("+++\nscale = [1, 5]\n+++\nx", "line 2: 'scale' would be sent"),
        ("---\nclasses: a, b\n---\nx", "classes: expected a list"),
        ("---\ncriteria: [{Name: a, question: b}]\n---\nx", "Did you mean 'name'"),
        ("---\nraw: true\n---\nNo work is shown.", "needs a {{column}}"),
        ("---\nparse: {pattern: '('}\n---\nx", "not a regular expression"),
        ("---\nparse: {map: {A: great}}\n---\nx", "parse.map gives 'great'"),
    ],
)
def test_a_bad_rubric_names_its_fault(text, message):
    with pytest.raises(InputError) as fault:
        rubric(text)
    assert message in str(fault.value)
    assert str(fault.value).startswith("rubric.md")


def test_the_nearest_settings_apply_and_keep_the_other_bars(workdir):
    (workdir / "deep" / "er").mkdir(parents=True)
    Path("trueup.toml").write_text("\ufeff[bars]\nkappa = 0.7\n")
    settings = read_settings(workdir / "deep" / "er")
    assert settings.root == workdir
    assert (settings.bars["kappa"].target, settings.bars["kappa"].floor) == (0.7, 0.4)
    assert settings.bars["false_fail"].target == 0.1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("judge = openai", "not valid TOML.* Put text in quotes"),
        ("judge = “local”", "Use straight quotation marks"),
        ("[bars]\nkappa = 0,7", "Write numbers as 0.25"),
        ("jugde = 'local'", "jugde: there is no such setting. Did you mean 'judge'"),
        ("[bars]\nkapa = 0.5", "Did you mean 'kappa'"),
        ("[bars]\nfalse_fail = 10", "write 10% as 0.10"),
        ("[bars]\nkappa = 0.3", "stricter than the target"),
        ("[waive]\nkappa = 'because'", "self_preference"),
        ("[waive]\nself_preference = ''", "needs a reason"),
    ],
)
def test_bad_settings_name_their_fault(text, message):
    Path("trueup.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings()


@pytest.mark.parametrize(
    "names",
    [
        ("gpt-4o", "openai-o3", "o4-mini", "codex", "text-davinci-003", "openai:GPT-5"),
        ("claude-3.5-haiku", "Claude Code", "us.anthropic.claude-opus-4"),
        ("Llama-2-70b-chat-hf", "openai:llama3.3", "meta-llama/Llama-3.1-8B"),
        ("acme-2", "Acme v3.1"),
    ],
)
def test_models_of_one_maker_are_one_family(names):
    assert len({family_of(name) for name in names}) == 1
    assert family_of(names[0]) not in (family_of("people"), family_of("gemini-2.5-pro"))
