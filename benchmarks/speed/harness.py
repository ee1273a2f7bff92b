"""Runs a command as a process of its own, and says what it cost."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

TRUEUP = Path(sys.executable).with_name("trueup")
PEERS = {
    "judgegate": ["judgegate==0.1.0"],
    "phoenix": ["arize-phoenix-evals==3.9.4", "openai"],
    "inspect": ["inspect-ai==0.3.299", "openai"],
}
_PEERS_FOLDER = Path(os.environ.get("TRUEUP_PEERS") or Path(sys.prefix) / "peers")
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "PHOENIX_TELEMETRY_ENABLED": "false", "OTEL_SDK_DISABLED": "true"}
_NOT_PASSED_ON = re.compile(
    r"OPENAI_|ANTHROPIC_|TRUEUP_(?!CACHE)|INSPECT_|CLAUDE|CODEX_|OPENCODE|GEMINI_CLI|(AI_)?AGENT$"
)

# A child's peak memory starts from its parent's, so a small process of its own starts each command.
_METER = """
import json, os, subprocess, sys, time
start = time.monotonic()
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
code = os.waitstatus_to_exitcode(status)
print(json.dumps([code, time.monotonic() - start, used.ru_utime + used.ru_stime, megabytes]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float


def measure(*command, codes=(0,), repeats=1, fresh=True, **variables):
    """The quickest of `repeats` runs, each on a new ledger unless `fresh` is off."""
    passed_on = {name: value for name, value in os.environ.items() if not _NOT_PASSED_ON.match(name)}
    costs = []
    for _ in range(repeats):
        if fresh:
            shutil.rmtree(".trueup", ignore_errors=True)
        metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
        ran = subprocess.run(metered, env=passed_on | _NO_TELEMETRY | variables, capture_output=True, text=True)
        code, *cost = json.loads(ran.stdout)
        if code not in codes:
            sys.exit(f"{command} exited {code}:\n{ran.stderr[-2000:]}")
        costs.append(Cost(*cost))
    return min(costs, key=lambda cost: cost.seconds)


def peer(name):
    """The bin folder of the peer's own environment, made on first use."""
    folder = _PEERS_FOLDER / name
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS[name]], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def in_scratch_folder(work):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        work()


class Provider:
    """A loopback server that answers chat completions in whichever form is asked for."""

    def __init__(self, latency=0.0):
        self.latency, self.calls, self.first, self.last = latency, 0, 0.0, 0.0
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        port = asyncio.run_coroutine_threadsafe(self._listen(), loop).result()
        self.variables = {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "OPENAI_API_KEY": "none"}
        self.variables |= {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "none"}

    async def _listen(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._answer)
        app.router.add_post("/v1/messages", self._answer)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        return runner.addresses[0][1]

    async def _answer(self, request):
        self.first = self.first or time.monotonic()
        asked = await request.read()
        await asyncio.sleep(self.latency)
        verdict = "pass" if b"good answer" in asked else "fail"
        keys = ("explanation", "label") if b'"label"' in asked else ("reason", "verdict")
        text = json.dumps(dict(zip(keys, ("It is so.", verdict), strict=True)))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": len(asked) // 4, "completion_tokens": 12, "total_tokens": len(asked) // 4 + 12}
        self.calls, self.last = self.calls + 1, time.monotonic()
        if request.path == "/v1/messages":
            return web.json_response({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})
        body = {"id": "1", "object": "chat.completion", "created": 0, "model": "gpt-4o-mini"}
        return web.json_response(body | {"choices": [choice], "usage": usage})
