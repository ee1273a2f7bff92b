"""python serve.py python deepeval_run.py"""

import os
import shutil

from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, ErrorConfig
from deepeval.metrics import ConversationalGEval, GEval
from deepeval.models import GPTModel
from deepeval.test_case import ConversationalTestCase, LLMTestCase, LLMTestCaseParams, Turn, TurnParams
from quiz import QUIZ

grader = GPTModel(
    "grader", base_url=os.environ["OPENAI_BASE_URL"], cost_per_input_token=1e-6, cost_per_output_token=1e-6
)


def write(name, cases, metrics):
    evaluate(cases, metrics, error_config=ErrorConfig(ignore_errors=True), async_config=AsyncConfig(run_async=False))
    shutil.copy(".deepeval/.latest_test_run.json", name)


shown = [LLMTestCaseParams.INPUT, LLMTestCaseParams.ACTUAL_OUTPUT]
write(
    "deepeval.json",
    [LLMTestCase(input=question, actual_output=answer, expected_output=right) for _, question, answer, right in QUIZ],
    [GEval(name, shown, evaluation_steps=[f"Be {name.upper()}."], model=grader) for name in ("Strict", "Lenient")],
)
write(
    "deepeval-chats.json",
    [
        ConversationalTestCase(
            turns=[Turn(role="user", content=question), Turn(role="assistant", content=answer)], name=id
        )
        for id, question, answer, _ in QUIZ[::2]
    ],
    [ConversationalGEval("Strict", [TurnParams.CONTENT], evaluation_steps=["Be STRICT."], model=grader)],
)
