import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.host import eventually
from tests.support.local_service import service_env
from tests.support.scripted_model import DEFAULT_TEXT, call_tool

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(project, model, tmp_path):
    def run_example(name, *arguments, **env):
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("LANG", "MEM0_HOST"))
        }
        env = {**inherited, **model.env, **service_env(project), "MEM0_DIR": str(tmp_path), **env}
        done = subprocess.run(
            [sys.executable, EXAMPLES / f"{name}.py", *arguments], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_example


@pytest.mark.parametrize("name", ["beside_your_model", "one_field_chat", "langgraph_agent"])
def test_a_turn_uses_what_is_known_and_adds_to_it(run, project, model, name):
    project.write("I am allergic to peanuts.")
    model.extracts("User lives in Porto.")
    assert run(name, "ada", "I live in Porto. Which foods am I allergic to?") == f"{DEFAULT_TEXT}\n"
    assert "allergic to peanuts" in model.calls("chat")[0].messages[0]["content"]
    eventually(lambda: "User lives in Porto." in project.listed())


def test_the_agent_fetches_its_users_memory_and_nobody_elses(run, project, model):
    plan = "My trip to Japan starts in Tokyo, " + "then goes on by train, " * 6 + "and ends in Nagasaki."
    own, foreign = project.write(plan)["id"], project.write("I am going to Peru.", userId="grace")["id"]
    model.script(call_tool("memory_fetch", id=foreign), call_tool("memory_fetch", id=own), "In Nagasaki.")
    assert run("index_mode_agent", "ada", "Where does my trip to Japan end?") == "In Nagasaki.\n"
    first, _, last = model.calls("chat")
    assert own in first.text and "Nagasaki" not in first.text
    assert "Nagasaki" in last.messages[-1]["content"] and "Peru" not in last.text


def test_a_move_from_mem0_keeps_ids_and_can_be_repeated(run, project, local_host):
    """Another project, called through Mem0's client, stands in for Mem0."""
    old = local_host.new_project()
    written = old.write_many([f"Locker {number} holds box {number}." for number in range(101)])
    source = {"MEM0_HOST": local_host.url, "MEM0_API_KEY": old.key}
    assert "ada: 101 copied, 0 skipped" in run("move_from_mem0", "ada", "nobody", **source)
    assert run("move_from_mem0", "ada", **source) == "ada: 0 copied, 101 skipped\nada: 101 in Reverie\n"
    assert project.get(written[0]["id"])["content"] == written[0]["content"]
