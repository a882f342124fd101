"""Signing in, both hosts, the keyboard, themes, failures and the reference."""

import re

import pytest
from playwright.sync_api import expect

from reverie.api.openapi import documented_routes
from reverie.local.server import ready_app, serving_in_background


def sign_in(page, key):
    page.get_by_label("Project key").fill(key)
    page.keyboard.press("Enter")


def test_it_works_on_each_host_and_keeps_the_key_out_of_urls(page, api):
    api.write("Is allergic to peanuts")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(f"{api.host.url}/console#key={api.key}")
    page.get_by_role("link", name="ada").click()
    expect(page.get_by_role("list", name="Memories")).to_contain_text("Is allergic to peanuts")
    page.reload()
    page.get_by_role("link", name="Export & erase").click()
    page.get_by_role("button", name="Export to a file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "Is allergic to peanuts" in download.value.path().read_text()

    assert all(url.startswith(api.host.url) and api.key not in url for url in [*urls, page.url])
    assert api.key not in str(page.context.storage_state())
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Project key")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_it_works_under_a_stage_prefix(page, local_host):
    app = ready_app(local_host.engine)

    async def under_stage(scope, receive, send):
        path = scope["path"].removeprefix("/prod") if scope["path"].startswith("/prod/") else "/nowhere"
        await app({**scope, "path": path, "raw_path": path.encode()}, receive, send)

    with serving_in_background(under_stage) as url:
        page.goto(f"{url}/prod/console/", wait_until="commit")
        sign_in(page, local_host.new_project().key)
        expect(page.get_by_role("main")).to_contain_text(f"curl {url}/prod/v1/memory/remember")
        page.get_by_role("link", name="API reference").click()
        expect(page.get_by_role("article").first).to_be_visible()
        page.goto("about:blank")


def test_signing_in_says_what_is_wrong_with_a_key(page, local_host):
    api = local_host.new_project()
    page.goto(f"{local_host.url}/console#/usage")
    sign_in(page, "rvk_wrong")
    expect(page.get_by_role("alert")).to_contain_text("unknown, expired or revoked")
    sign_in(page, api.with_token(scope="user", user_id="ada").key)
    expect(page.get_by_role("alert")).to_contain_text("needs a project key")

    token = api.post("/v1/tenant/tokens", scope="admin")
    sign_in(page, f" {token['token']} ")
    expect(page.get_by_role("region", name="Stored memories")).to_be_visible()
    api.delete(f"/v1/tenant/tokens/{token['id']}")
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("alert")).to_contain_text("unknown, expired or revoked")


def test_a_memory_can_be_found_and_forgotten_by_keyboard_alone(console):
    page, keys = console.page, console.page.keyboard
    console.api.write_many(["Is allergic to peanuts", "Plays chess"])

    def tab_to(target):
        target.wait_for()
        for _ in range(30):
            keys.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return keys.press("Enter")
        pytest.fail("Tab never reaches it")

    page.reload()
    tab_to(page.get_by_role("link", name="ada"))
    expect(page.get_by_role("heading", name="ada")).to_be_focused()
    expect(page.get_by_role("listitem")).to_have_count(2)
    keys.type("/food allergy\n")
    expect(page.get_by_role("listitem")).to_have_count(1)
    tab_to(page.get_by_role("button", name="Forget"))
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    tab_to(page.get_by_role("dialog").get_by_role("button", name="Forget"))
    expect(console.main).to_contain_text("Nothing matches")
    assert console.api.listed() == ["Plays chess"]


def test_the_theme_follows_the_system_until_it_is_switched(console):
    def is_dark():
        colour = console.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 128

    assert not is_dark()
    console.page.emulate_media(color_scheme="dark")
    assert is_dark()
    console.press("Switch theme")
    console.page.reload()
    assert not is_dark()


def test_a_slow_or_failed_load_is_shown_and_can_be_retried(console):
    held = []
    console.page.route("**/v1/memory/usage", lambda route: held.append(route), times=1)
    console.page.get_by_role("link", name="Usage").click()
    expect(console.page.get_by_role("status", name="Loading")).to_be_visible()
    while not held:
        console.page.evaluate("new Promise(requestAnimationFrame)")
    held[0].abort()
    expect(console.page.get_by_role("alert")).to_contain_text("The service did not answer")
    console.press("Try again")
    expect(console.main).to_contain_text("Enterprise tier")

    console.go("no/such/screen")
    expect(console.main).to_contain_text("There is no such page")


def test_the_reference_shows_every_route_and_finds_one(page, local_host):
    page.goto(f"{local_host.url}/docs")
    expect(page.locator("article")).to_have_count(len(documented_routes()))
    page.get_by_role("searchbox").fill("write/batch")
    batch = page.get_by_role("article")
    expect(batch).to_contain_text("1–50 items")
    batch.locator("summary").first.click()
    expect(batch).to_contain_text("clamped to 0–1 · default 0.5")
