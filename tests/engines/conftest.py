import pytest

from trueup.runner import dispatch as lane


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(lane, "FIRST_BACKOFF_SECONDS", 0.002)
