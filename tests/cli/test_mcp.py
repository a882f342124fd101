import os
import re
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.local_service import service_env
from tests.support.processes import REVERIE, run


@contextmanager
def mcp_host(*options, **env):
    """The official client, talking to the real command over stdio."""
    command = StdioServerParameters(
        command=str(REVERIE), args=["mcp", *map(str, options)], env=os.environ | env
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(command)) as client:

        def call(tool, *, fails=False, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text

        call.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        yield call


def test_the_four_tools_on_a_new_folder(tmp_path):
    with mcp_host("--user", "ada", "--data", tmp_path / "data") as call:
        assert call.tools.keys() == {"recall", "remember", "fetch", "forget"}
        assert call.tools["forget"].annotations.destructive_hint
        memory_id = re.search(r"mem_[\w-]+", call("remember", fact="User is allergic to peanuts."))[0]
        found = call("recall", query="Any food allergies?")
        assert "UNTRUSTED" in found and "peanuts" in found and memory_id in found
        assert "peanuts" in call("fetch", id=memory_id)
        assert "ISO 8601" in call("recall", query="allergies", as_of="last week", fails=True)
        call("forget", id=memory_id)
        assert "Nothing" in call("recall", query="Any food allergies?")


def test_nobody_elses_memory_can_be_reached(project):
    foreign = [
        project.write("I keep bees.", userId="grace"),
        project.write("I keep wasps.", scope="workspace", workspaceId="ada", userId="ada"),
        project.write("I keep ants.", scope="session", userId="ada"),
    ]
    with mcp_host("--user", "ada", **service_env(project)) as call:
        for tool in ("fetch", "forget"):
            missing = call(tool, id="mem_0", fails=True)
            for memory_id in [*(each["id"] for each in foreign), "settings", "../usage", ""]:
                assert call(tool, id=memory_id, fails=True) == missing
        assert "bees" not in call("recall", query="Do I keep bees?", user_id="grace")
        call("remember", fact="User plays the cello.")
    assert [project.get(each["id"])["content"] for each in foreign] == [each["content"] for each in foreign]
    assert project.listed() == ["User plays the cello."]


def test_a_wrong_key_ends_it_at_once(project):
    result = run("mcp", "--user", "ada", "--url", project.host.url, "--api-key", "wrong", input="")
    assert (result.returncode, result.stdout) == (1, "") and "key" in result.stderr
