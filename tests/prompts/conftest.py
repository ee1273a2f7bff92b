import pytest
from support.scripted_server import ScriptedServer


@pytest.fixture
def provider(monkeypatch):
    """Answers `openai:` and `anthropic:` judges. Set its `script` to choose the replies."""
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.anthropic_url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        yield server
