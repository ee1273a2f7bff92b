"""A submission that was cut short gives the same work no second draw."""

import pytest

from trueup.runner.runner import Runner


def test_an_interrupted_resubmission_leaves_the_verdict_as_it_was(team, monkeypatch):
    async def interrupt(*_):
        raise KeyboardInterrupt

    team.arm()
    team.mood("harsh")
    assert team.gate("this is fine").sent_back
    team.mood("")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Runner, "_work_through", interrupt)
        team.gate("this is fine")
    again = team.gate("this is fine")
    assert (again.sent_back, again.spend.calls) == (True, 0)
