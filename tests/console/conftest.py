from urllib.parse import urlencode

import pytest

from tests.support.browser import chromium, page

__all__ = ["chromium", "page"]


class Console:
    """A browser tab that is signed in to a new project."""

    def __init__(self, tab, api):
        self.page = tab
        self.api = api
        tab.goto(f"{api.host.url}/console#key={api.key}")
        tab.get_by_role("heading", name="Users & scopes").wait_for()

    def go(self, screen, **params):
        """Returns once the screen has loaded."""
        self.page.evaluate(
            "hash => new Promise(done => { onhashchange = done; location.hash = hash; })",
            f"#/{screen}?{urlencode(params)}",
        )
        self.page.wait_for_selector(".skeleton, [aria-busy]", state="detached")

    def open_user(self, tab="memories", key="ada", **params):
        self.go("scopes/open", key=key, tab=tab, **params)

    def press(self, name):
        """In the open dialog, if there is one."""
        dialog = self.page.get_by_role("dialog")
        (dialog if dialog.count() else self.page).get_by_role("button", name=name, exact=True).first.click()

    def search(self, text):
        box = self.page.get_by_role("searchbox")
        box.fill(text)
        box.press("Enter")

    @property
    def main(self):
        return self.page.get_by_role("main")


@pytest.fixture
def console(page, local_host):
    return Console(page, local_host.new_project())
