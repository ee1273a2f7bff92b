"""A report as JUnit XML, which is red exactly when the command's exit code is not 0."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trueup import registry
from trueup.domain.report import Report
from trueup.render.blocks import printable
from trueup.render.junit_items import Item

# With these, a file stays under the 30 MB that GitLab reads.
_MOST_TESTS, _MOST_IN_A_NAME, _MOST_IN_A_MESSAGE = 2000, 200, 1000
_GRAVEST_FIRST = ("fail", "unmeasured", "waived", "pass")
_COUNTED = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_EXIT_FAILED = 1


def write(report: Report) -> str:
    root = Element("testsuites", name=f"trueup {report.kind}")
    listed = list(registry.tests(report))
    if left_out := max(0, len(listed) - _MOST_TESTS):
        listed = sorted(listed, key=lambda item: _GRAVEST_FIRST.index(item.state))[:_MOST_TESTS]
    tests = [(item, _mark(item, report)) for item in listed]
    if left_out:
        tests.append((Item("trueup", f"{left_out:,} more", "unmeasured", "--json lists them all"), "skipped"))
    if not tests or (report.exit_code and not any(mark == "failure" for _, mark in tests)) or report.stopped:
        tests.append(_outcome(report))
    suites: dict[str, Element] = {}
    for item, mark in tests:
        if item.suite not in suites:
            suites[item.suite] = SubElement(root, "testsuite", name=_text(item.suite, _MOST_IN_A_NAME))
        _add(suites[item.suite], item, mark)
    for group in (root, *suites.values()):
        tags = Counter(element.tag for element in group.iter())
        group.attrib |= {"tests": str(tags["testcase"]), **{name: str(tags[tag]) for tag, name in _COUNTED.items()}}
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _mark(item: Item, report: Report) -> str | None:
    """A failure that does not count, such as that of a judge run for comparison, must not break the build."""
    if item.state == "pass":
        return None
    return "failure" if item.state == "fail" and report.exit_code else "skipped"


def _outcome(report: Report) -> tuple[Item, str | None]:
    """Skipped tests alone would show as green, though what is unmeasured has not passed."""
    said = f"cut short: {report.stopped}" if report.stopped else f"exit code {report.exit_code}"
    mark = "failure" if report.exit_code == _EXIT_FAILED else "error" if report.exit_code else None
    return Item("trueup", report.kind, report.state, said), mark


def _add(suite: Element, item: Item, mark: str | None) -> None:
    test = SubElement(suite, "testcase", classname=suite.attrib["name"], name=_text(item.name, _MOST_IN_A_NAME))
    message = _text(item.message, _MOST_IN_A_MESSAGE)
    if mark:
        said = ": ".join(filter(None, (item.state, message)))
        SubElement(test, mark, message=said.partition("\n")[0]).text = said
    elif message:
        SubElement(test, "system-out").text = message


def _text(text: str, most: int) -> str:
    """XML has no way to write control characters, or the last two of the basic plane."""
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
    return text if len(text) <= most else text[: most - 1] + "…"
