"""Grades the cases in a file with arize-phoenix-evals, 64 at a time."""

import asyncio
import sys

import pandas as pd
from phoenix.evals import LLM, async_evaluate_dataframe, create_classifier

# Its own rate limit is lifted, so that it is held back by nothing but its work.
model = LLM(provider="openai", model="gpt-4o-mini", initial_per_second_request_rate=100_000)
judge = create_classifier("good", "Is it right?\nQ: {input}\nA: {output}", model, {"pass": 1, "fail": 0})
cases = pd.read_json(sys.argv[1], lines=True)
graded = asyncio.run(async_evaluate_dataframe(cases, [judge], concurrency=64, hide_tqdm_bar=True))
assert graded["good_score"].notna().all()
