import sys

import pytest

import trueup


def test_a_callback_that_exits_ends_the_run_and_does_not_hang_it():
    with pytest.raises(SystemExit):
        trueup.judge([{"output": "a"}, {"output": "b"}], judge=lambda case: "pass", on_progress=lambda _: sys.exit(1))
