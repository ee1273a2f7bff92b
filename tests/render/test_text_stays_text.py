import pytest
from markdown_it import MarkdownIt
from support.corpora import labelled, recorded

import trueup
from trueup.render.numbers import money, percent

SLY = "[red]x[/red] \x1b[2J <img src=x> ![a](http://127.0.0.1/a) | @team **b** ```\n# Title"


@pytest.fixture
def reports():
    cases = [case | {"output": SLY + case["output"]} for case in labelled(60)]
    verdicts = [row for name in (SLY, "plain") for row in recorded(cases, wrong={"c1"}, judge=name, reason=SLY)]
    return trueup.calibrate(cases, verdicts=verdicts), trueup.errors()


def test_in_a_terminal(reports):
    for report in reports:
        text = trueup.format_report(report)
        assert "\x1b" not in text
        assert "[red]x[/red] \\x1b[2J" in text


def test_in_markdown(reports):
    for report in reports:
        page = MarkdownIt("commonmark").enable("table").render(trueup.format_report(report, "markdown"))
        assert not any(tag in page for tag in ("<img", "<a ", "<strong", "<h1"))
        assert "&lt;img src=x&gt;" in page
    assert "@team" not in trueup.format_report(reports[0], "markdown")


def test_figures_are_not_rounded_into_something_else():
    assert [percent(value) for value in (0, 0.002, 0.5, 0.998, None)] == ["0%", "0.2%", "50%", "99.8%", "–"]
    assert [money(usd) for usd in (0, 0.0012, 1.5, None)] == ["$0.00", "$0.0012", "$1.50", "cost unknown"]
