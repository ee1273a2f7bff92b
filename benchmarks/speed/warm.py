"""Writes to cpu.txt the CPU time of one call in a process that has made it before: warm.py python|web CALL [JSON]"""

import contextlib
import json
import sys
import time
from pathlib import Path

import trueup

CALLS = 3


@contextlib.contextmanager
def python(name, arguments="{}"):
    yield lambda: getattr(trueup, name)(**json.loads(arguments))


@contextlib.contextmanager
def web(path, body=None):
    import httpx2

    from trueup.web.server import Server

    signed = {"Authorization": f"Bearer {Path('token.txt').read_text()}"}
    method, sent = ("POST", json.loads(body)) if body else ("GET", None)
    with Server() as server, httpx2.Client(base_url=server.url, headers=signed, trust_env=False, timeout=600) as client:
        yield lambda: client.request(method, path, json=sent).raise_for_status()


if __name__ == "__main__":
    with {"python": python, "web": web}[sys.argv[1]](*sys.argv[2:]) as call:
        call()
        start = time.process_time()
        for _ in range(CALLS):
            call()
        Path("cpu.txt").write_text(str((time.process_time() - start) / CALLS))
