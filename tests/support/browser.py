"""A real browser for tests: the Chromium on PATH, driven by Playwright.

    from tests.support.browser import chromium, page  # the fixtures

`python -m tests.support.browser` says whether there is one.
"""

import os
import shutil
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    # Whatever a page or the browser itself asks for, nothing leaves this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_PATIENCE_MS = 60_000
_MISSING = (
    "The browser tests need Chromium. Install it (on Debian: apt-get install chromium), "
    "or set REVERIE_TEST_CHROMIUM to the path of a Chromium or Chrome."
)


def find_chromium():
    chosen = os.environ.get("REVERIE_TEST_CHROMIUM")
    return next(filter(None, map(shutil.which, [chosen] if chosen else _NAMES)), None)


@contextmanager
def launched():
    """A Playwright `Browser`. Its thread cannot call `asyncio.run` until this ends."""
    executable = find_chromium()
    if executable is None:
        raise RuntimeError(_MISSING)
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, **context_options):
    """A page with storage of its own. An uncaught script error or a blocked resource fails the test."""
    faults = []

    def note_policy_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(**{"locale": "en-US", "timezone_id": "UTC", **context_options}) as context:
        context.set_default_timeout(_PATIENCE_MS)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        tab.on("console", note_policy_violation)
        yield tab
    assert not faults, "\n".join(faults)


# Not for the whole session: Playwright holds an event loop, which would break other modules' async tests.
@pytest.fixture(scope="module")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    with opened(chromium) as tab:
        yield tab


if __name__ == "__main__":
    sys.exit(None if find_chromium() else _MISSING)
