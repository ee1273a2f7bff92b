"""Reports as text, Markdown, HTML or JSON. A view makes a document of a report, and a writer prints any document."""

from importlib import import_module
from typing import TYPE_CHECKING

from trueup import registry
from trueup.domain.errors import InputError
from trueup.domain.report import Report

if TYPE_CHECKING:
    from trueup.render.blocks import Document

_WRITERS = {"text": "terminal", "markdown": "markdown", "html": "html"}
FORMATS = (*_WRITERS, "junit", "json")
# Whoever asks for one of these asks to read cases.
LISTS_OF_CASES = ("disagreements", "audit_queue")


def document_of(report: Report) -> "Document":
    from trueup.render.footer import footer

    return [*registry.view(report.kind)(report), *footer(report)]


def format_report(report: Report, format: str = "text") -> str:
    """The report in one of `FORMATS`."""
    if format == "json":
        return report.model_dump_json(indent=2) + "\n"
    if format == "junit" or (format == "markdown" and report.kind not in LISTS_OF_CASES):
        return _for_a_build(report, format)
    if format not in _WRITERS:
        raise InputError(f"there is no format {format!r}: use {', '.join(FORMATS)}")
    written: str = import_module(f"trueup.render.{_WRITERS[format]}").write(document_of(report))
    return written


def _for_a_build(report: Report, format: str) -> str:
    from trueup.render import junit, markdown
    from trueup.render.redact import without_case_text

    report = without_case_text(report)
    return junit.write(report) if format == "junit" else markdown.write_comment(report, document_of(report))


def show(report: Report) -> None:
    """Print the report, in colour on a terminal or in a notebook."""
    from trueup.render import terminal

    terminal.show(document_of(report))
