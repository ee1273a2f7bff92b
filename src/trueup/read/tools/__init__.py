"""What other tools write, recognised by its content. A tool's reader is imported only for that tool's files."""

from collections.abc import Mapping
from typing import Any

VERSIONS = ("provider", "prompt_index", "epoch")
"""The columns that say which of a sample's several outputs a row holds."""

LABEL_STUDIO = "Label Studio"
DEEPEVAL_LISTS = ("testCases", "conversationalTestCases")


def reader_of(document: Any) -> str | None:
    """The module that reads it. Of a list, only the first record is looked at."""
    whole, first = document if isinstance(document, dict) else {}, _first(document)
    if isinstance(whole.get("eval"), dict) and "task" in whole["eval"]:
        return "inspect_ai"
    if {"prompt", "vars", "success", "provider"} <= _first(promptfoo_results(document)).keys():
        return "promptfoo"
    measured = any("metricsData" in _first(whole.get(name)) for name in DEEPEVAL_LISTS)
    if measured or whole.keys() & {"testRunData", "metricsScores"}:
        return "deepeval"
    if isinstance(first.get("data"), dict) and isinstance(first.get("annotations"), list):
        return "label_studio"
    response = first.get("response")
    answered = "status_code" in response if isinstance(response, dict) else isinstance(first.get("error"), dict)
    return "openai_batch" if "custom_id" in first and (answered or {"method", "url", "body"} <= first.keys()) else None


def promptfoo_results(document: Any) -> Any:
    for _ in range(2):  # The command wraps its summary once more than the library does.
        document = document.get("results") if isinstance(document, dict) else document
    return document


def _first(records: Any) -> Mapping[str, Any]:
    return records[0] if isinstance(records, list) and records and isinstance(records[0], dict) else {}
