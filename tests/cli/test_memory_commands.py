import json
import re

import pytest
from click.testing import CliRunner

from reverie.cli import main
from tests.support.local_service import service_env

HOSTILE = "I like \x1b]0;title\x07\x1b[2J\x9b31m tea\r\nand \u202eeeffoc\x7f."


def test_remember_recall_and_list(reverie):
    assert "Porto" in reverie("remember", "-u", "ada", "I live in Porto. What is the time?").stdout
    assert "Porto" in reverie("recall", "-u", "ada", "Where do I live?").stdout
    assert "UNTRUSTED" in reverie("recall", "-u", "ada", "Where do I live?", "--block").stdout
    (hit,) = json.loads(reverie("recall", "-u", "ada", "Where do I live?", "--json").stdout)["results"]
    (listed,) = json.loads(reverie("list", "-u", "ada", "--json").stdout)
    assert (listed["id"], listed["scopeKey"]) == (hit["id"], "ada")


def test_finding_nothing_is_said_apart_from_the_output(reverie):
    for command in (["remember", "Hello!"], ["recall", "tea"], ["list"], ["graph"], ["graph", "Sarah"]):
        result = reverie(*command, "-u", "ada")
        assert not result.stdout and result.stderr


def test_verbatim_from_standard_input_into_a_shared_scope(reverie, project):
    reverie(
        "remember", "-", "--verbatim", "--workspace", "ops", "--at", "2024-03-01", input="\ufeffCafé at 9\r\n"
    )
    assert project.listed(scope="workspace", workspaceId="ops") == ["Café at 9"]
    assert "2024-03-01" in reverie("list", "--workspace", "ops").stdout
    assert "not UTF-8" in reverie("remember", "-", "-u", "ada", input=b"caf\xe9", exits=2).stderr


def test_list_says_when_there_is_more(reverie, project):
    project.post("messages", userId="ada", messages=[{"content": f"Note {n}"} for n in range(3)])
    some = reverie("list", "-u", "ada", "--kind", "message", "-n", "2")
    assert len(some.stdout.splitlines()) == 3 and "--all" in some.stderr
    assert (
        len(json.loads(reverie("list", "-u", "ada", "--kind", "all", "-n", "2", "--all", "--json").stdout))
        == 3
    )


def test_graph(reverie):
    reverie("remember", "-u", "ada", "My sister Sarah works at Zap Corp.")
    assert re.search(r"Sarah +works_at +Zap Corp", reverie("graph", "-u", "ada", "sarah").stdout)
    assert re.search(r"Zap Corp +org", reverie("graph", "-u", "ada").stdout)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_stored_text_cannot_drive_the_terminal(reverie, flags):
    user = ["-u", "a\x1b[31mda", *flags]
    results = [
        reverie("remember", "--verbatim", HOSTILE, *user),
        reverie("list", *user),
        reverie("recall", "tea", "--threshold", "0", *user),
        reverie("recall", "tea", "--threshold", "0", "--block", *user),
    ]
    assert all("tea" in result.stdout for result in results)
    if flags:
        assert json.loads(results[1].stdout)[0]["content"] == json.loads(results[0].stdout)["content"]
    results += [reverie("graph", HOSTILE, *user), reverie("forget", *user, input="n\n", exits=1)]
    for result in results:
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", result.output)


@pytest.mark.parametrize("wide", [[], ["--before", "2999-01-01"], ["--everywhere"]])
def test_wide_erasure_asks_first(reverie, project, wide):
    project.write("I keep bees.")
    for answer in ("", "\n", "n\n"):
        assert "Nothing was erased" in reverie("forget", "-u", "ada", *wide, input=answer, exits=1).stderr
    assert project.listed() == ["I keep bees."]
    agreed = reverie("forget", "-u", "ada", *wide, input="y\n")
    assert 'user "ada"' in agreed.stderr and agreed.stdout.endswith("Forgot 1 memory.\n")
    assert project.listed() == []


def test_a_large_erasure_is_waited_for(reverie, project):
    for _ in range(6):
        project.post("messages", userId="ada", messages=[{"content": "Hello"}] * 50)
    assert json.loads(reverie("forget", "-u", "ada", "--yes", "--json").stdout) == {"forgotten": 300}
    assert project.get("usage")["stored"]["used"] == 0


def test_forgetting_by_id(reverie, project):
    bees, cello, tea = (
        fact["id"] for fact in project.write_many(["I keep bees.", "I play cello.", "I like tea."])
    )
    assert "Nothing was erased" in reverie("forget", bees, "ada", exits=1).stderr
    assert reverie("forget", bees, "-u", "grace").stdout == "Forgot 0 memories.\n"
    assert reverie("forget", bees, bees, cello).stdout == "Forgot 2 memories.\n"
    assert reverie("forget", tea, "-u", "ada").stdout == "Forgot 1 memory.\n"


@pytest.mark.parametrize(
    "slip",
    [
        [],
        ["-u", ""],
        ["-u", "ada", "--namespace", ""],
        ["-u", "ada", "--before", ""],
        ["-u", "ada", "--before", "last week"],
        ["-u", "ada", ""],
        ["-u", "ada", "--everywhere", "--namespace", "work"],
        ["-u", "ada", "--session", "s", "--workspace", "w"],
        ["--namespace", "work"],
    ],
)
def test_a_slip_erases_nothing(project, slip):
    project.write("I keep bees.")
    result = CliRunner().invoke(
        main, ["forget", "--yes", *slip], env=service_env(project), catch_exceptions=False
    )
    assert result.exit_code and "Error: " in result.stderr
    assert project.listed() == ["I keep bees."]


def test_every_command_shows_an_example(reverie):
    for command in ("remember", "recall", "list", "forget", "graph", "mcp", "doctor"):
        assert f"  reverie {command} " in reverie(command, "--help").stdout
