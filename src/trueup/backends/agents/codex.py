"""`codex:MODEL`: Codex, in a home of its own that holds only the user's login."""

import json
import os
from pathlib import Path
from typing import Any

from trueup.backends.agents.base import Agent, Launch
from trueup.backends.base import FatalError
from trueup.domain.exchange import Reply, Request

_SETTINGS = ("project_doc_max_bytes=0", "features.shell_tool=false", 'web_search="disabled"')


class Codex(Agent):
    program = "codex"

    def launch(self, request: Request, scratch: Path) -> Launch:
        arguments = ["exec", "--json", "-m", self.model, "--sandbox", "read-only", "--skip-git-repo-check"]
        arguments += ["--ephemeral", "--ignore-user-config", "--ignore-rules"]
        effort = self.judge.reasoning_effort
        for setting in (*_SETTINGS, *([f"model_reasoning_effort={json.dumps(effort)}"] if effort else ())):
            arguments += ["-c", setting]
        if request.schema:
            (scratch / "schema.json").write_text(json.dumps(request.schema))
            arguments += ["--output-schema", str(scratch / "schema.json")]
        return Launch([*arguments, "-"], request.as_one_text(), _empty_home(scratch / "home"))

    def read(self, events: list[dict[str, Any]]) -> Reply | None:
        def of_type(name: str) -> list[dict[str, Any]]:
            return [event for event in events if event.get("type") == name]

        if failed := of_type("turn.failed"):
            return Reply(failed[-1]["error"]["message"], "error")
        items = [event["item"] for event in of_type("item.completed")]
        messages, turns = [item for item in items if item.get("type") == "agent_message"], of_type("turn.completed")
        if not (messages and turns):
            # An `error` in a turn that completed was only a retry.
            return Reply(errors[-1]["message"], "error") if (errors := of_type("error")) else None
        usage = turns[-1].get("usage") or {}
        return Reply(
            messages[-1]["text"],
            input_tokens=usage.get("input_tokens"),
            cached_tokens=usage.get("cached_input_tokens"),
            output_tokens=usage.get("output_tokens"),
        )


def _empty_home(home: Path) -> dict[str, str | None]:
    """No flag keeps Codex from the skills and instructions in a home folder."""
    (home / ".codex").mkdir(parents=True)
    login = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "auth.json")
    if login.exists():
        try:
            # A link and not a copy, so that a renewed token reaches the user's own file.
            (home / ".codex" / login.name).symlink_to(login.resolve())
        except OSError as error:
            raise FatalError(f"{login} cannot be linked into a scratch folder: {error.strerror}") from None
    return {"HOME": str(home), "USERPROFILE": str(home), "CODEX_HOME": str(home / ".codex")}


open_backend = Codex
