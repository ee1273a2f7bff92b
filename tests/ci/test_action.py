"""The action's steps, run as GitHub's runner would, except that the environment is this one."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from support.corpora import labelled, recorded, write

ROOT = Path(__file__).parents[2]
INSTALL, CHECK, COMMENT = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]


def run_step(step, **given):
    assert given.keys() >= step["env"].keys() and "${{" not in step["run"]
    if not Path("trueup").exists():
        Path("trueup").symlink_to(sys.prefix)
    files = {name: str(Path(name).resolve()) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    env = os.environ | files | {"RUNNER_TEMP": str(Path.cwd()), "GITHUB_ACTION_PATH": str(ROOT)} | given
    return subprocess.run(["bash", "-e", "-c", step["run"]], env=env, capture_output=True, text=True)


def outputs():
    return dict(line.split("=", 1) for line in Path("GITHUB_OUTPUT").read_text().splitlines())


def test_one_run_gives_every_report_and_its_arguments_stay_text():
    write("$(touch oops); a.csv", labelled())
    write("verdicts.csv", recorded(labelled(), trials=(1,)))
    args = 'calibrate "$(touch oops); a.csv"\n  --verdicts verdicts.csv'
    ran = run_step(CHECK, INPUT_ARGS=args, INPUT_JUNIT="out/trueup.xml")
    assert (ran.returncode, outputs()["exit-code"]) == (3, "3"), ran.stdout + ran.stderr
    assert "NOT PROVEN" in Path(outputs()["markdown"]).read_text() == Path("GITHUB_STEP_SUMMARY").read_text()
    assert 'errors="1"' in Path("out/trueup.xml").read_text() and not Path("oops").exists()

    ran = run_step(CHECK, INPUT_ARGS="report --errors", INPUT_JUNIT="out/trueup.xml")
    assert not Path("out/trueup.xml").exists()
    assert ran.returncode == 2 and "no report" in Path(outputs()["markdown"]).read_text()


@pytest.fixture
def forge():
    comments = [{"id": n, "user": {"type": "User"}, "body": "hello"} for n in range(1, 121)]

    class Handler(BaseHTTPRequestHandler):
        def answer(self, body):
            allowed = body is not None and self.headers["Authorization"] in ("Bearer good", "Bearer personal")
            self.send_response(200 if allowed else 403)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def user(self):
            return {"type": "User", "login": "owner"} if self.headers["Authorization"] == "Bearer personal" else None

        def sent(self):
            return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def do_GET(self):
            if self.path == "/user":
                self.answer(self.user())
                return
            page = int(self.path.removeprefix("/repos/o/r/issues/7/comments?per_page=100&page="))
            self.answer(comments[100 * page - 100 : 100 * page])

        def do_POST(self):
            comments.append({"id": len(comments) + 1, "user": self.user() or {"type": "Bot"}} | self.sent())
            self.answer({})

        def do_PATCH(self):
            comments[int(self.path.removeprefix("/repos/o/r/issues/comments/")) - 1] |= self.sent()
            self.answer({})

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", comments
        server.shutdown()


def test_each_use_keeps_one_comment(forge):
    url, comments = forge

    def comment(text, subject, token="good"):
        Path("report.md").write_text(text)
        where = {"GITHUB_API_URL": url, "GITHUB_REPOSITORY": "o/r", "PULL_REQUEST": "7", "no_proxy": "127.0.0.1"}
        return run_step(COMMENT, INPUT_TOKEN=token, REPORT="report.md", SUBJECT=subject, **where)

    comment("first", "lint")
    comments[0]["body"] = comments[-1]["body"]
    comment("other", "calibrate")
    comment("second", "lint")
    assert [its["body"].split()[-1] for its in (comments[0], *comments[120:])] == ["first", "second", "other"]
    comment("once", "status", token="personal")
    comment("twice", "status", token="personal")
    assert [its["body"].split()[-1] for its in comments[122:]] == ["twice"]
    refused = comment("third", "lint", token="a fork's")
    assert refused.returncode == 0 and "::warning::" in refused.stdout
