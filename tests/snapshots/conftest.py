"""Each test keeps a transcript, which must match its file in expected/. TRUEUP_TEST_UPDATE=1 rewrites the files."""

import difflib
import hashlib
import json
import os
import re
import secrets
import shlex
from pathlib import Path

import pytest

import trueup

EXPECTED = Path(__file__).parent / "expected"
BUILD_SERVERS = ("GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")
CHANGING = {
    r"\b20\d\d-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)?": "<time>",
    r"\b20\d\d-\d\d-\d\d\b": "<date>",
    r"\b20\d\d-\d\d\b": "<month>",
    r"127\.0\.0\.1:\d+": "127.0.0.1:<port>",
    r"<package>[\w/]*/": "<package>/",
}


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def json_lines(text):
    """A line for each key of the report, with floats rounded."""
    report = json.loads(text, parse_float=lambda number: round(float(number), 6) + 0.0)
    lines = [""]
    for key, value in report.items():
        pair = f"{key}={compact(value)} "
        if isinstance(value, list | dict) and value:
            lines += [pair, ""]
        else:
            lines[-1] += pair
    return "\n".join(line.rstrip() for line in lines if line)


class Transcript:
    def __init__(self, cli, name, folder):
        self.cli, self.file = cli, EXPECTED / f"{name}.txt"
        self.parts, self.reports, self.env = [], [], {}
        self.masks = {str(folder): "<tmp>", str(Path(trueup.__file__).parent): "<package>"}

    def normalised(self, text):
        for value, mask in self.masks.items():
            text = text.replace(value, mask)
        for pattern, mask in CHANGING.items():
            text = re.sub(pattern, mask, text)
        return "\n".join(line.rstrip() for line in text.splitlines())

    def digest(self, text):
        return hashlib.sha256(self.normalised(text).encode()).hexdigest()[:16]

    def note(self, title, text):
        if text:
            self.parts.append(f"--- {title}\n{self.normalised(text)}")

    def keep(self, path):
        text = Path(path).read_text(encoding="utf-8")
        self.note(f"file {path}", json_lines(text) if Path(path).suffix == ".json" else text)

    def call(self, command, stdin=None):
        ran = self.cli(*shlex.split(command), stdin=stdin, env=self.env)
        self.parts.append(self.normalised(f"$ trueup {command}\nexit {ran.code}"))
        return ran

    def printed(self, command):
        """Pins just what the command prints."""
        ran = self.call(command)
        self.note("stdout", ran.out)
        self.note("stderr", ran.err)

    def __call__(self, command, *, brief=False, stdin=None):
        """Runs the job once, and pins its report in every format: if `brief`, all but the text as hashes."""
        ran = self.call(f"{command} --json", stdin)
        assert ran.out, ran.err
        report = self.reports[-1]
        assert trueup.format_report(report, "json") == ran.out
        # An arming's id is a digest of its time and runs.
        self.masks |= dict.fromkeys(re.findall(r'"arming": "([0-9a-f]{16})"', ran.out), "<arming>")
        forms = {name: trueup.format_report(report, name) for name in ("text", "markdown", "junit", "html")}
        forms["json"] = json_lines(ran.out)
        for name in ["text"] if brief else ["text", "json", "markdown", "junit"]:
            self.note(name, forms.pop(name))
        self.note("hashes", " ".join(f"{name}={self.digest(text)}" for name, text in forms.items()))
        return ran.json

    def check(self):
        actual = "\n".join(self.parts) + "\n"
        if os.environ.get("TRUEUP_TEST_UPDATE") == "1":
            self.file.write_text(actual, encoding="utf-8")
        expected = self.file.read_text(encoding="utf-8") if self.file.exists() else ""
        if actual != expected:
            # Lines of JSON are long, so the diff breaks them up.
            old, new = (re.split(r'\n|(?<=,)(?=")', text) for text in (expected, actual))
            diff = list(difflib.unified_diff(old, new, self.file.name, "now", n=2, lineterm=""))
            shown = "\n".join(line[:200] for line in diff[:40])
            pytest.fail(f"{shown}\nIf this is meant, run with TRUEUP_TEST_UPDATE=1.", pytrace=False)


@pytest.fixture
def pin(cli, request, workdir, monkeypatch):
    transcript = Transcript(cli, request.node.name.removeprefix("test_"), workdir)
    token_hex, dump = secrets.token_hex, trueup.Report.model_dump_json

    def masked_token(*size):
        """Whatever is drawn at random, such as a run's id or a member's token, gets a mask.

        The tokens rise, since reports break ties by id.
        """
        token = f"{len(transcript.masks):04x}{token_hex(*size)[4:]}"
        transcript.masks[token] = "<random>"
        return token

    def kept_report(report, **options):
        """The report that a command prints as JSON is kept, to be rendered in the other formats."""
        transcript.reports.append(report)
        return dump(report, **options)

    monkeypatch.setattr(secrets, "token_hex", masked_token)
    monkeypatch.setattr(trueup.Report, "model_dump_json", kept_report)
    monkeypatch.setenv("DUMMY_KEY", "dummy")
    for name in (*BUILD_SERVERS, "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    return transcript
