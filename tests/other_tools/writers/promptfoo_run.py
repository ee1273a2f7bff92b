"""python serve.py python promptfoo_run.py, with promptfoo on the PATH"""

import json
import subprocess
from pathlib import Path

from quiz import QUIZ


def write(names, providers, assertions, tests):
    config = {
        "prompts": ["{{question}}"],
        "providers": [f"openai:chat:{name}" for name in providers],
        "defaultTest": {"options": {"provider": "openai:chat:grader"}, "assert": assertions},
        "tests": tests,
    }
    Path("config.json").write_text(json.dumps(config))
    subprocess.run(["promptfoo", "eval", "-c", "config.json", "--no-cache", "--no-table", "-o", *names])


def rubric(name):
    return {"type": "llm-rubric", "value": f"Be {name.upper()}.", "metric": name}


# q1 passes the judge and misses the `not-contains`, so promptfoo counts the test as failed.
write(
    ["promptfoo.json", "promptfoo.jsonl"],
    ["writer"],
    [rubric("strict"), rubric("lenient"), {"type": "not-contains", "value": "Paris"}],
    [{"vars": {"id": id, "question": question}} for id, question, _, _ in QUIZ],
)
graded = {"assert": [{"type": "assert-set", "assert": [{"type": "llm-rubric", "value": "Is right."}]}]}
write(
    ["promptfoo-providers.json"],
    ["writer", "wobbly"],
    [],
    [{"vars": {"question": question}} | ({} if id == "q1" else graded) for id, question, _, _ in QUIZ[:3]],
)
