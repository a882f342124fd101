"""The TypeScript client and React, installed as docs/clients.md says, in a copy of the tree."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.host import eventually
from tests.support.local_service import service_env
from tests.support.scripted_model import MODEL, Gate, break_off, fail, hold

ROOT = Path(__file__).parents[2]
CLIENT, EXAMPLE = "clients/typescript", "examples/react-chat"
INSTALL = ["--no-audit", "--no-fund", "--prefer-offline"]


def run(folder, *command, **env):
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("typescript")
    for folder in (CLIENT, EXAMPLE):
        shutil.copytree(ROOT / folder, tree / folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    run(tree / CLIENT, "npm", "ci", *INSTALL)
    run(tree / CLIENT, "npm", "pack")
    return tree


@pytest.fixture(scope="module")
def app(tree):
    run(tree / EXAMPLE, "npm", "install", *INSTALL)
    shutil.copy(tree / CLIENT / "test/harness.tsx", tree / EXAMPLE)
    (tree / EXAMPLE / "harness.html").write_text('<body><script type="module" src="/harness.tsx"></script>')
    return tree / EXAMPLE


@pytest.fixture
def site(app, project):
    env = os.environ | service_env(project) | {"PORT": "0"}
    with subprocess.Popen(["node", "server.js"], cwd=app, env=env, stdout=subprocess.PIPE, text=True) as node:
        try:
            yield next(line.split()[1] for line in node.stdout if line.startswith("Open "))
        finally:
            node.kill()


@pytest.fixture
def show(page, site, project):
    """Draws `<Chat>` or `useMemory` with these props."""
    page.goto(f"{site}/harness.html")
    page.wait_for_function("'show' in window")
    connection = {"apiKey": project.key, "baseUrl": project.host.url}
    return lambda **parts: page.evaluate(
        "props => show(props)", {name: connection | props for name, props in parts.items()}
    )


def say(page, text):
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def echo(request):
    said = request.messages[-1]["content"]
    return break_off() if said == "Break off" else f"You said: {said}"


@pytest.mark.parametrize("file", sorted(path.name for path in (ROOT / CLIENT / "test").glob("*.test.js")))
def test_the_client(tree, project, model, file):
    model.always(echo, kind="chat")
    report = run(tree / CLIENT, "node", "--test-reporter=tap", f"test/{file}", **service_env(project))
    assert re.search(r"^# pass [1-9]", report, re.MULTILINE)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (ROOT / CLIENT / "package-lock.json").read_text()


def test_the_example_type_checks_against_the_package_and_builds(app):
    run(app, "npm", "run", "build")
    assert (app / "dist/index.html").exists()


def test_chat_reload_be_remembered_forget_and_download(page, site, project, model):
    sent = []
    page.on("request", lambda request: sent.append(str(request.headers)))
    model.script("<b>Noted.</b>", "Lovely.", "In Porto.")
    page.goto(site)
    known = page.get_by_role("listitem")
    for count, text in enumerate(["I live in Porto.", "I keep many bees."], 1):
        say(page, text)
        expect(known).to_have_count(count)
    expect(page.get_by_role("log")).to_contain_text("<b>Noted.</b>")

    page.reload()
    say(page, "Where do I live?")
    expect(page.get_by_role("log")).to_have_text("Where do I live?In Porto.recalled 1 memory")
    assert "I live in Porto." in model.calls("chat")[-1].messages[0]["content"]

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Forget: I live in Porto.").click()
    expect(known).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    saved = json.loads(download.value.path().read_text())
    assert [each["content"] for each in saved["memories"]] == project.listed(userId=saved["scopeKey"])
    assert "Porto" not in str(saved) and "bees" in str(saved)
    assert project.key not in "".join(sent)


def test_chat_streams_stops_and_shows_a_failure_that_can_be_retried(page, show, project, model):
    project.write("I live in Porto.")
    log, gate = page.get_by_role("log"), Gate()
    chat = {"model": MODEL, "memory": {"userId": "ada", "write": False}}
    show(chat=chat)
    model.script(hold(gate, "One two three"))
    say(page, "Count")
    expect(log).to_have_text("CountOne")
    page.get_by_role("button", name="Stop").click()
    gate.release()

    show(chat=chat | {"stream": False, "system": "Be brief.", "maxTokens": 9, "hideMemoryIndicator": True})
    model.script(fail(400, "No good."), "In Porto.")
    say(page, "Where do I live?")
    page.get_by_role("alert").get_by_role("button", name="Retry").click()
    expect(log).to_have_text("CountOneWhere do I live?In Porto.")
    assert "Be brief." in model.calls("chat")[-1].text
    assert page.evaluate("events") == [0, "BadRequestError", 1]

    show(chat=chat | {"memory": {"userId": "grace"}})
    expect(log).to_have_text("Say hello to begin.")


def test_another_users_token_does_not_inherit_the_transcript(page, show, project, model):
    def chat(user):
        return {"model": MODEL, "memory": {}, "apiKey": project.with_token(scope="user", user_id=user).key}

    model.script("Noted.")
    show(chat=chat("ada"))
    say(page, "Hello")
    expect(page.get_by_role("log")).to_have_text("HelloNoted.")
    show(chat=chat("grace"))
    expect(page.get_by_role("log")).to_have_text("Say hello to begin.")


def test_the_hook_lists_writes_searches_and_puts_back_a_failed_forget(page, show, project):
    chess, shown = project.write("Plays chess")["id"], page.get_by_role("status")
    show(hook={"userId": "ada", "manual": True})
    expect(shown).to_have_text("[]")
    page.evaluate("memory.write('Keeps bees', {importance: 0.9})")
    expect(shown).to_have_text("[Keeps bees, Plays chess]")
    assert [hit["id"] for hit in page.evaluate("memory.search('chess', 1)")] == [chess]

    held = []
    page.route(f"**/{chess}", lambda route: held.append(route), times=1)
    page.evaluate("id => { memory.forget(id) }", chess)
    expect(shown).to_have_text("[Keeps bees]")
    eventually(lambda: page.evaluate("1") and held)
    held[0].fulfill(status=403, json={"error": {"message": "Not now."}})
    expect(shown).to_have_text("[Keeps bees, Plays chess] Not now.")

    show(hook={"userId": "grace"})
    expect(shown).to_have_text("[]")


def test_the_hooks_download_walks_every_page(page, show, project):
    project.write_many([f"Locker {number} holds box {number}" for number in range(201)])
    show(hook={"userId": "ada", "limit": 1})
    expect(page.get_by_role("status")).to_have_text("[Locker 200 holds box 200]")
    with page.expect_download() as download:
        page.evaluate("memory.exportAll()")
    assert len(json.loads(download.value.path().read_text())["memories"]) == 201
