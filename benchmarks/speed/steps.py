"""Takes a job's steps through one interface, and yields the CPU seconds and peak megabytes of each."""

import io
import resource
import sys
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path

import httpx2
from harness import TRUEUP, measure

import trueup
from trueup import registry
from trueup.web.server import Server

PUBLIC = {name: getattr(trueup, name) for name in trueup.__all__}
for _feature in registry.FEATURES:  # Reports and views are otherwise imported on first use.
    for _kind in _feature.reports.split():
        registry.view(_kind)
_ANY_FINDING = 0, 1, 3
_UNTIL_IT_GREETS = """
import subprocess, sys, time
server = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
server.stdout.readline()
time.sleep(0.2)
server.terminate()
sys.exit(server.wait())
"""


def cli(lines, variables):
    for line in lines:
        stopper = (sys.executable, "-S", "-c", _UNTIL_IT_GREETS) if line.startswith("serve") else ()
        cost = measure(*stopper, TRUEUP, *line.split(), codes=_ANY_FINDING, fresh=False, **variables)
        yield cost.cpu, cost.megabytes


def python(calls, _):
    for call in calls:
        start = time.process_time()
        with redirect_stdout(io.StringIO()):
            eval(call, dict(PUBLIC))
        yield _since(start)


def web(requests, variables):
    signed = {"Authorization": f"Bearer {variables['TRUEUP_TOKEN']}"}
    with Server() as server, httpx2.Client(base_url=server.url, headers=signed, trust_env=False, timeout=600) as client:
        client.get("/sign-in")  # The server is up once this is answered.
        for request in requests:
            method, path, body = [*request.split(" ", 2), ""][:3]
            body = Path(body[1:]).read_text() if body.startswith("@") else body
            kind = "application/json" if body.startswith("{") else "application/x-www-form-urlencoded"
            threads, start = set(threading.enumerate()), time.process_time()
            answer = client.request(method, path, content=body, headers={"Content-Type": kind})
            assert not answer.is_error, f"{method} {path}: {answer.text[-500:]}"
            if path in ("/scoring", "/repeat"):  # The run goes on after the answer.
                for thread in set(threading.enumerate()) - threads:
                    if "(run)" in thread.name:
                        thread.join()
            yield _since(start)


def _since(start):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)
