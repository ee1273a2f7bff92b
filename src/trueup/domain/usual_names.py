"""What other tools and teams call our columns."""

from collections.abc import Mapping

USUAL_NAMES: Mapping[str, tuple[str, ...]] = {
    "input": ("question", "query", "prompt", "instruction", "user_input", "user_query", "user_message", "inputs"),
    "output": (
        *("response", "answer", "completion", "outputs", "actual_output", "output_text"),
        *("model_output", "model_response", "model_answer", "generated_answer", "bot_response", "assistant_response"),
    ),
    "context": ("contexts", "retrieved_contexts", "retrieved_context", "retrieval_context"),
}

USUAL_PAIRS = tuple(
    (f"{noun}{first}", f"{noun}{second}")
    for noun in ("output", "response", "answer")
    for first, second in (("_a", "_b"), ("_1", "_2"), ("1", "2"))
)

_OF_SLOTS: Mapping[str, tuple[str, ...]] = {
    **USUAL_NAMES,
    "references": ("reference", "reference_answer", "expected_output"),
    "messages": ("conversation", "transcript", "trace"),
    "output_a": tuple(first for first, _ in USUAL_PAIRS),
    "output_b": tuple(second for _, second in USUAL_PAIRS),
}
SLOT_MEANINGS: Mapping[str, str] = {name: ours for ours, names in _OF_SLOTS.items() for name in names}
"""From a slot that no column is named after to the one of ours that it usually means."""

ROW_NAMES = ("item", "sample", "row", "vars", "inputs", "data", "case")
"""Eval tools put a row's columns under one of these, as in `{{item.question}}`."""
