import re

import httpx2
import pytest
from support.browser import browser, page, server  # noqa: F401

import trueup


@pytest.fixture
def stranger(server):  # noqa: F811
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def visitor(server):  # noqa: F811
    """Signed in with the server's link, as a browser would be."""
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60, headers={"accept": "text/html"}) as client:
        shown = client.get(server.link("/runs"), follow_redirects=True).text
        client.form_token = re.search(r'name="form-token" content="([^"]+)"', shown)[1]
        yield client


@pytest.fixture
def team():
    """Call it once the project is set up. Gives a token for each kind of member."""

    def add():
        tokens = {"owner": trueup.add_member("owner").token}
        with trueup.acting_as(tokens["owner"]):
            tokens["admin"] = trueup.add_member("admin", "admin").token
            tokens["member"] = trueup.add_member("member").token
            tokens["agent"] = trueup.add_member("agent", "admin", agent=True).token
        return tokens

    return add
