"""A real browser, and a real server for it. Import the fixtures into a test folder's conftest.py."""

import shutil

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """One for each module: Playwright's event loop must not stay in the way of other tests."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def page(browser):
    """A tab with no cookies. A script that throws, or that the page's own policy refuses, fails the test."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.set_default_timeout(20_000)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield tab
    assert not faults


@pytest.fixture
def server(workdir):
    """Serves the test's working folder on loopback. `page.goto(server.link())` signs in."""
    from trueup.web.server import Server

    with Server() as running:
        yield running
