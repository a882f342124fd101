"""Stored text stays text, wherever it is shown, and cannot break a narrow page."""

import json
import shlex

import pytest
from playwright.sync_api import Error, expect

from reverie import clock

MARKUP = """<img src=x onerror="planted=1" class=planted></textarea><b class=planted>'`$(id)`**x**"""
LONG = MARKUP + "\u202e" + "W" * 150


def test_hostile_text_is_shown_literally_on_every_screen(console, travel):
    api, page = console.api, console.page
    fields = {"userId": LONG, "namespace": LONG, "key": LONG, "metadata": {MARKUP: MARKUP}, "importance": 0.1}
    api.write(f"Used to like {LONG}", occurredAt="2020-01-01", **fields)
    memory = api.write(f"Likes tea and {LONG}", **fields)
    mention = {"entity": "friend", "name": LONG[:128], "type": "person"}
    api.post("import", records=[{"content": "Has a friend", "userId": LONG, "mentions": [mention]}])
    api.post("/v1/tenant/keys", name=LONG)
    api.change_settings(extractionPrompt=LONG)
    smith = api.post("/v1/smiths", display_name=LONG, external_id=LONG)["id"]
    api.call("PUT", f"/v1/smiths/{smith}/memory", content=LONG)
    travel(100 * clock.DAY)
    page.set_viewport_size({"width": 380, "height": 800})

    def check(literal):
        expect(literal.filter(has_text=MARKUP).first).to_be_visible()
        assert page.evaluate("[window.planted, document.querySelector('.planted')]") == [None, None]
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, page.url

    for screen, shown_in in [("scopes", "td"), ("keys", "td"), ("smiths", "td"), ("controls", "textarea")]:
        console.go(screen)
        check(page.locator(shown_in))
    console.go("smiths/open", id=smith)
    check(page.locator("h1"))
    expect(page.get_by_role("textbox")).to_have_value(LONG)

    for tab, shown_in in [("timeline", ".versions"), ("suggestions", "td"), ("memories", ".content")]:
        console.open_user(tab, LONG, id=memory["id"])
        check(page.locator(shown_in))
    page.get_by_role("button", name="Forget").last.click()
    check(page.get_by_role("dialog"))
    console.open_user("graph", LONG)
    page.get_by_role("button", name=MARKUP).press("Enter")
    check(page.get_by_role("region", name="Entity"))

    console.open_user("recall", LONG, query=f"tea {MARKUP}")
    check(page.get_by_role("listitem"))
    check(page.get_by_label("Memory block"))
    body = json.loads(shlex.split(page.get_by_label("Command").text_content())[-1])
    assert (body["userId"], body["query"]) == (LONG, f"tea {MARKUP}")


def test_the_browser_itself_refuses_to_parse_a_string_as_markup(chromium, local_host):
    with chromium.new_page() as page, pytest.raises(Error, match="TrustedHTML"):
        page.goto(f"{local_host.url}/console")
        page.evaluate("document.body.innerHTML = '<b>x</b>'")
