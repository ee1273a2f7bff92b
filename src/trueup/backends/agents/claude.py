"""`claude-code:MODEL`: Claude Code, with no tools, instruction files, skills, plugins or hooks."""

import json
from pathlib import Path
from typing import Any

from trueup.backends.agents.base import Agent, Launch
from trueup.domain.exchange import Finish, Reply, Request

_LONGEST_ARGUMENT = 20_000
"""In characters: Windows limits a whole command line to 32,767."""

_FINISHES: dict[str, Finish] = {"max_tokens": "length", "refusal": "refused"}


class ClaudeCode(Agent):
    program = "claude"

    def launch(self, request: Request, scratch: Path) -> Launch:
        # --bare would isolate too, but it also turns off the user's login.
        arguments = ["-p", "--output-format", "json", "--model", self.model, "--safe-mode", "--tools", ""]
        arguments += ["--strict-mcp-config", "--no-session-persistence"]
        fits = len(request.system) <= _LONGEST_ARGUMENT and request.system.replace("\n", "").isprintable()
        arguments += ["--system-prompt", request.system if fits else ""]
        if request.schema:
            arguments += ["--json-schema", json.dumps(request.schema)]
        if self.judge.reasoning_effort:
            arguments += ["--effort", self.judge.reasoning_effort]
        if most := self.most_usd(request):
            arguments += ["--max-budget-usd", str(most)]
        return Launch(arguments, request.user if fits else request.as_one_text())

    def read(self, events: list[dict[str, Any]]) -> Reply | None:
        results = [event for event in events if event.get("type", "result") == "result"]
        if not results:
            return None
        result, usage = results[-1], results[-1].get("usage") or {}
        finish = _FINISHES.get(result.get("stop_reason", ""), "stop")
        if result.get("is_error") or result.get("subtype", "success") != "success":
            parts = [result.get("api_error_status"), result.get("result"), *(result.get("errors") or ())]
            text = " ".join(str(part) for part in parts if part) or result.get("subtype") or "it gave no cause"
            finish = "error"
        else:
            structured = result.get("structured_output")
            text = result["result"] if structured is None else json.dumps(structured, ensure_ascii=False)
        prompt = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        # A small model may be listed too, for chores such as naming the conversation.
        models = result.get("modelUsage") or {}
        return Reply(
            text or "",
            finish,
            model=max(models, key=lambda name: models[name].get("costUSD") or 0, default=None),
            input_tokens=sum(usage.get(part) or 0 for part in prompt) if usage else None,
            cached_tokens=usage.get("cache_read_input_tokens"),
            output_tokens=usage.get("output_tokens"),
            usd=result.get("total_cost_usd"),
        )


open_backend = ClaudeCode
