"""Sends the cases in a file to a model with Inspect AI, 64 at a time."""

import sys

import inspect_ai
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import includes


def sample(case):
    return Sample(f"Is it right?\nQ: {case['input']}\nA: {case['output']}", target=case["label"])


task = inspect_ai.Task(json_dataset(sys.argv[1], sample), scorer=includes())
(log,) = inspect_ai.eval(
    task, "openai/gpt-4o-mini", model_args={"responses_api": False}, max_connections=64, display="none"
)
assert log.status == "success"
