"""`opencode:PROVIDER/MODEL`: OpenCode, with no tools, plugins, skills or sharing."""

import json
from pathlib import Path
from typing import Any

from trueup.backends.agents.base import Agent, Launch
from trueup.domain.exchange import Finish, Reply, Request

_TURNED_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE")
_CONFIG = {"share": "disabled", "permission": {"*": "deny"}}
_FINISHES: dict[str, Finish] = {"length": "length", "content-filter": "refused"}


class OpenCode(Agent):
    program = "opencode"

    def launch(self, request: Request, scratch: Path) -> Launch:
        arguments = ["run", "--format", "json", "-m", self.model, "--pure"]
        if self.judge.reasoning_effort:
            arguments += ["--variant", self.judge.reasoning_effort]
        environment: dict[str, str | None] = {f"OPENCODE_DISABLE_{name}": "1" for name in _TURNED_OFF}
        environment |= dict.fromkeys(("OPENCODE_CONFIG_DIR", "OPENCODE_AUTO_SHARE", "OPENCODE_PERMISSION"))
        # The user's skills and instructions are in the folder of settings. The login is kept elsewhere.
        environment |= {"XDG_CONFIG_HOME": str(scratch / "config"), "OPENCODE_CONFIG_CONTENT": json.dumps(_CONFIG)}
        # It has no flag for a schema.
        form = f"\n\nReply with JSON that fits this schema: {json.dumps(request.schema)}" if request.schema else ""
        return Launch(arguments, request.as_one_text() + form, environment)

    def read(self, events: list[dict[str, Any]]) -> Reply | None:
        texts: list[str] = []
        steps = []
        for event in events:
            match event.get("type"):
                case "error":
                    return Reply(json.dumps(event["error"], ensure_ascii=False)[:500], "error")
                case "step_start":
                    texts = []  # Only the last step holds the answer.
                case "text":
                    texts.append(event["part"]["text"])
                case "step_finish":
                    steps.append(event["part"])
        if not steps:
            return None
        counts = [step.get("tokens") or {} for step in steps]
        caches = [count.get("cache") or {} for count in counts]

        def total(parts: list[dict[str, Any]], *names: str) -> int:
            return sum(part.get(name) or 0 for part in parts for name in names)

        return Reply(
            "\n".join(texts),
            _FINISHES.get(steps[-1].get("reason", ""), "stop"),
            input_tokens=total(counts, "input") + total(caches, "read", "write"),
            cached_tokens=total(caches, "read"),
            output_tokens=total(counts, "output", "reasoning"),
            # It reports 0 for a model whose price it does not know.
            usd=sum(step.get("cost") or 0 for step in steps) or None,
        )


open_backend = OpenCode
