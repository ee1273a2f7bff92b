"""DeepEval's test runs. Each metric is a variant."""

import re
from typing import Any

from trueup.read.options import TableOptions
from trueup.read.tools import DEEPEVAL_LISTS
from trueup.read.tools.export import Export, JudgedWork, Row, own_fields, tabulated, verdict_of

_BY_POSITION = re.compile(r"(conversational_)?test_case_\d+")


def read(document: Any, options: TableOptions) -> Export:
    run = document.get("testRunData", document)
    cases = [case for name in DEEPEVAL_LISTS for case in run.get(name) or []]
    numbered = all(_BY_POSITION.fullmatch(case["name"]) for case in cases)
    return tabulated("DeepEval", "test case", cases, _case, numbered)


def _case(case: Row) -> JudgedWork:
    if "turns" in case:
        work = {"messages": list(map(_message, case["turns"])), "references": case.get("expectedOutcome")}
    else:
        work = {"input": case["input"], "output": case.get("actualOutput"), "references": case.get("expectedOutput")}
    own = own_fields(case.get("metadata") or case.get("additionalMetadata"), "metadata")
    if context := case.get("retrievalContext") or case.get("context"):
        work["context"] = context
    return JudgedWork(own | work | {"id": case["name"]}, list(map(_judgment, case.get("metricsData") or [])))


def _message(turn: Row) -> Row:
    calls = [{"name": call["name"], "arguments": call.get("inputParameters")} for call in turn.get("toolsCalled") or []]
    return {"role": turn["role"], "content": turn["content"]} | ({"tool_calls": calls} if calls else {})


def _judgment(metric: Row) -> Row:
    row = {"judge": metric.get("evaluationModel"), "variant": metric["name"], "usd": metric.get("evaluationCost")}
    if error := metric.get("error"):  # `success` is false here too.
        return row | {"verdict": None, "cause": "unreadable" if "invalid JSON" in error else "error", "reason": error}
    # Only `success` knows whether a high score is good.
    passed, score = metric.get("success"), metric.get("score")
    verdict = None if passed is None or score is None else verdict_of(passed)
    return row | {"verdict": verdict, "score": score, "reason": metric.get("reason")}
