import json
import os
import re
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from trueup.cli.app import build_app

SHARED = Path(__file__).parents[2] / "shared"

# Whatever would point a test at a real provider or ledger, or mark it as a coding agent's.
_OUTSIDE = re.compile(
    r"OPENAI_|ANTHROPIC_|AZURE_|AWS_|GOOGLE_|TRUEUP_(?!CACHE|TEST_)|CLAUDE|CODEX_|OPENCODE|GEMINI_CLI|AI_AGENT$|AGENT$|CI$"
)


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    """Each test works in an empty folder, as a person with no keys."""
    for name in list(os.environ):
        if _OUTSIDE.match(name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") or "").startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture(autouse=True)
def database(request, workdir, monkeypatch):
    """With TRUEUP_TEST_POSTGRES set to a URL, each test's ledger is a new schema of that database."""
    url = os.environ.get("TRUEUP_TEST_POSTGRES")
    if url and not request.node.get_closest_marker("sqlite"):
        import psycopg

        schema = f"test_{secrets.token_hex(8)}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        monkeypatch.setenv("TRUEUP_DB", f"{url}?options=-csearch_path%3D{schema}")


@pytest.fixture(scope="session")
def data():
    """Public data sets with real judges' verdicts, kept beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the shared data sets are not here")
    return SHARED / "data"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    """Runs `trueup ARGUMENTS` in this process. A traceback fails the test."""
    app = build_app()

    def run(*arguments, stdin=None, env=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run
