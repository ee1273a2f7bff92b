"""Runs a command beside a loopback provider, in which `writer` answers the quiz and `grader` judges it.

The grader passes q1 and q2 and fails q3 and q4. It rambles on q5 and ends with an error on q6.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from quiz import QUIZ

sys.path.insert(0, str(Path(__file__).parents[2]))
from support.scripted_server import Fault, ScriptedServer

QUIET = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
asked = Counter()


def script(_, body):
    text = str(body["messages"][-1]["content"])
    name, _, answer, _ = next(row for row in QUIZ if row[1] in text or f"<Output>\n{row[2]}" in text)
    asked[body["model"], name] += 1
    if body["model"] == "wobbly":  # Answers q2 differently every time, and is down for q3.
        return Fault(400) if name == "q3" else f"{answer} ({asked['wobbly', name]})" if name == "q2" else answer
    if body["model"] == "writer":
        return answer
    if name in ("q5", "q6"):
        return "Hmm, hard to say." if name == "q5" else Fault(400)
    good = name in ("q1", "q2") or (name == "q4" and "LENIENT" in text)
    if "GRADE" in text:
        return f"Compared with the reference. GRADE: {'C' if good else 'I'}"
    return json.dumps(
        {"reason": "Compared with the reference.", "pass": good, "score": good * (1 if "<Output>" in text else 10)}
    )


with ScriptedServer(script) as server:
    own = {"OPENAI_BASE_URL": server.openai_url, "OPENAI_API_KEY": "unused"}
    sys.exit(subprocess.run(sys.argv[1:], env=os.environ | QUIET | own).returncode)
