"""`trueup.testing` as fixtures. pytest loads this in every run, so nothing else is imported until one is used."""

from collections.abc import Callable
from typing import Any

import pytest

Assertion = Callable[..., Any]

_WITHHELD = ("reason", "no_verdict", "stopped")


@pytest.fixture
def assert_calibrated(request: pytest.FixtureRequest) -> Assertion:
    """Fails unless the judge passes every check. Takes what `trueup.calibrate` takes."""
    return _assertion("assert_calibrated", request)


@pytest.fixture
def assert_certified(request: pytest.FixtureRequest) -> Assertion:
    """Fails once a certified rubric or judge has changed. Makes no call."""
    return _assertion("assert_certified", request)


@pytest.fixture
def assert_passes(request: pytest.FixtureRequest) -> Assertion:
    """Fails unless an armed judge passes the work. Takes what `trueup.gate` takes."""
    return _assertion("assert_passes", request)


def _assertion(name: str, request: pytest.FixtureRequest) -> Assertion:
    from trueup import testing
    from trueup.domain.errors import InputError
    from trueup.render.blocks import printable

    def check(*arguments: Any, **options: Any) -> Any:
        try:
            return getattr(testing, name)(*arguments, **options)
        except (AssertionError, InputError) as error:
            message, report = str(error), getattr(error, "report", None)
        # The terminal shows such a section under the failure, and JUnit files leave it out.
        if said := next(filter(None, (getattr(report, field, None) for field in _WITHHELD)), None):
            request.node.add_report_section("call", "trueup reason", printable(said))
        # A traceback would print the arguments, and so the work.
        pytest.fail(message, pytrace=False)

    return check
