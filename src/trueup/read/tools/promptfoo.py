"""promptfoo's results, as JSON or JSON Lines. Each metric, or else each type of assertion, is a variant."""

import json
import re
from collections.abc import Iterator
from typing import Any

from trueup.read.options import TableOptions
from trueup.read.tools import promptfoo_results
from trueup.read.tools.export import Export, JudgedWork, Row, own_fields, tabulated, verdict_of

_MODEL_GRADED = re.compile(
    r"(not-)?(.*-rubric|model-graded-.*|context-.*|.*-relevance|factuality|g-eval|pi|select-best"
    r"|classifier|moderation|trajectory:goal-success|promptfoo:redteam.*)"
)
_SCRIPTS = ("javascript", "python", "ruby", "webhook")
# Scripts, and the graders of older releases, are not marked when they break: only their reason tells.
_UNREAD = re.compile(r"Could not extract JSON|Error parsing output|[\w -]+ produced (a )?malformed response|No output$")
_ERROR = re.compile(
    r"API (call )?error:|Could not perform remote grading|Custom function threw error|Webhook error"
    r"|(Python|Ruby) code execution failed"
)
# These say nothing of the model behind them, which may well be the judge's kin.
_NO_AUTHOR = re.compile(r"echo$|(file|exec|python|golang|ruby|https?|wss?|webhook)\b")


def read(document: Any, options: TableOptions) -> Export:
    results = promptfoo_results(document)
    graded = any(_is_judge(assertion) for result in results for assertion, _ in _assertions(result))
    ids, numbered = _ids(results)
    created = document.get("results", document).get("timestamp") if isinstance(document, dict) else None

    def judged(result: Row) -> JudgedWork | None:
        if (output := (result.get("response") or {}).get("output")) is None:
            return None
        fields, provider = result["vars"] or {}, result["provider"]
        work = {
            "id": ids[id(result)],
            "provider": provider.get("label") or provider["id"],
            "prompt_index": result.get("promptIdx"),
            "input": fields.get("input", result["prompt"]["raw"]),
            "output": output,
            "author": None if _NO_AUTHOR.match(provider["id"]) else provider["id"],
            "time": created,
        }
        arms: dict[tuple[str | None, str], list[Row]] = {}
        for assertion, grade in _assertions(result):
            if _is_judge(assertion) or not graded:
                arm = _grader(assertion, result), assertion.get("metric") or (assertion["type"] if graded else "all")
                arms.setdefault(arm, []).append(_answer(assertion, grade))
        judgments = [{"judge": judge, "variant": name} | _joint(parts) for (judge, name), parts in arms.items()]
        crash = None if result.get("gradingResult") else result.get("error")  # A plain fail sets `error` too.
        own = own_fields(_test(result).get("metadata"), "metadata") | own_fields(fields, "vars")
        return JudgedWork(own | work, judgments, crash)

    return tabulated("promptfoo", "result", results, judged, numbered)


def _test(result: Row) -> Row:
    return result.get("testCase") or {}


def _ids(results: list[Row]) -> tuple[dict[int, Any], bool]:
    """For each result its test's `id`, else its description, else its number; and whether it came to numbers."""
    tests = [json.dumps([r["vars"], _test(r).get("assert"), _test(r).get("description")]) for r in results]
    given = [(r["vars"] or {}).get("id", (_test(r).get("metadata") or {}).get("id")) for r in results]
    described = [_test(result).get("description") for result in results]
    if None in given and all(described) and len(set(described)) == len(set(tests)):
        given = described
    if numbered := None in given:
        first: dict[str, int] = {}  # --repeat gives each repeat a number of its own.
        for result, test in sorted(zip(results, tests, strict=True), key=lambda pair: pair[0].get("testIdx", 0)):
            first.setdefault(test, result.get("testIdx", len(first)))
        given = [first[test] for test in tests]
    return dict(zip(map(id, results), given, strict=True)), numbered


def _assertions(result: Row) -> Iterator[tuple[Row, Row]]:
    """Each assertion with its grade. A set's members are listed after it, so the set itself is passed over."""
    grades = (result.get("gradingResult") or {}).get("componentResults") or []
    asked = _test(result).get("assert") or []
    for place, grade in enumerate(grades):
        assertion = grade.get("assertion") or (asked[place] if len(asked) == len(grades) else None)
        if assertion and assertion["type"] != "assert-set":
            yield assertion, grade


def _is_judge(assertion: Row) -> bool:
    kind = assertion["type"]
    return bool(_MODEL_GRADED.fullmatch(kind) or (kind in _SCRIPTS and assertion.get("metric")))


def _grader(assertion: Row, result: Row) -> str | None:
    if not _MODEL_GRADED.fullmatch(assertion["type"]):
        return None
    named = assertion.get("provider") or (_test(result).get("options") or {}).get("provider")
    while isinstance(named, dict):
        named = named.get("id") or named.get("text") or named.get("modelName")
    return named if isinstance(named, str) else None


def _answer(assertion: Row, grade: Row) -> Row:
    reason = str(grade.get("reason") or "")
    marked = (grade.get("metadata") or {}).get("graderError")
    if marked or (not grade.get("score") and (_UNREAD.match(reason) or _ERROR.match(reason))):
        return {"verdict": None, "cause": "unreadable" if _UNREAD.match(reason) else "error", "reason": reason}
    # An assertion of no weight is recorded as passed, whatever its grader said.
    verdict = None if assertion.get("weight") == 0 else verdict_of(grade["pass"])
    return {"verdict": verdict, "score": grade.get("score"), "reason": reason}


def _joint(answers: list[Row]) -> Row:
    """All must pass, so a fail decides, and a broken judge leaves the rest undecided."""
    return min(answers, key=lambda answer: (answer["verdict"] != "fail", "cause" not in answer, not answer["verdict"]))
