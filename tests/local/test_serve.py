import itertools
import json
import shlex
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from reverie.errors import Unavailable
from reverie.local.engine import LocalEngine
from reverie.store import format as store_format
from reverie.tenancy.projects import list_projects
from tests.support import local_host
from tests.support.host import Api, eventually
from tests.support.integrity import assert_consistent
from tests.support.processes import run, run_json, serving

CHOSEN_KEY = "a-key-of-my-own"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "data"


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder, REVERIE_API_KEY=CHOSEN_KEY) as running:
        yield running


def status_with(server, key):
    return server.http.get("usage", headers={"Authorization": f"Bearer {key}"}).status_code


def test_the_printed_pair_remembers_and_recalls(server):
    assert (server.key, server.url.rpartition(":")[0]) == (CHOSEN_KEY, "http://127.0.0.1")
    for command in server.welcome.replace("\\\n", "").split("curl ")[1:]:
        url, _, header, _, body = shlex.split(command)
        reply = httpx.post(url, headers=dict([header.split(": ")]), content=body, trust_env=False)
    assert "peanuts" in reply.json()["context"]


def test_only_its_owner_can_read_the_data(server, folder):
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_projects_and_keys_are_managed_while_the_server_runs(server, folder):
    project = run_json("projects", "create", "shop", "--org", "acme", "--tier", "free", "--data", folder)
    assert project.keys() == {"project_id", "api_key"}
    added = run_json("keys", "add", "shop", "--name", "ci", "--data", folder)
    assert [key["name"] for key in run_json("keys", "list", "shop", "--data", folder)] == [None, "ci"]
    assert status_with(server, added["api_key"]) == 200
    run_json("keys", "revoke", project["project_id"], added["key_id"], "--data", folder)
    assert (status_with(server, added["api_key"]), status_with(server, project["api_key"])) == (401, 200)

    run_json("projects", "update", "shop", "--max-stored", 5000, "--margin", 0.2, "--data", folder)
    usage = server.http.get("usage", headers={"Authorization": f"Bearer {project['api_key']}"}).json()
    assert (usage["tier"], usage["stored"]["limit"]) == ("free", 5000)


def test_a_mistake_gets_a_message_and_no_traceback(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = run("serve", "--port", taken.getsockname()[1], "--data", tmp_path / "data")
    nowhere = run("projects", "list", "--data", tmp_path / "nowhere")
    assert (busy.returncode, nowhere.returncode) == (1, 1)
    assert "--port" in busy.stderr
    assert "--data" in nowhere.stderr
    assert "Traceback" not in busy.stderr + nowhere.stderr


def test_a_store_from_a_later_release_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(store_format, "FORMAT_VERSION", store_format.FORMAT_VERSION + 1)
        LocalEngine(tmp_path).store.close()
    with pytest.raises(Unavailable, match="Upgrade Reverie"):
        LocalEngine(tmp_path)


def test_after_kill_9_every_acknowledged_write_is_there_and_none_is_half_there(tmp_path):
    acknowledged = {writer: [] for writer in range(4)}

    def write_until_killed(writer):
        size = 40 if writer % 2 else 1
        with suppress(httpx.TransportError):
            for batch in itertools.count():
                facts = [f"Sarah visited Gate {batch * size + place}." for place in range(size)]
                body = {"userId": f"u{writer}", "memories": [{"content": fact} for fact in facts]}
                server.http.post("write/batch", json=body).raise_for_status()
                acknowledged[writer] += facts
        return size

    with ThreadPoolExecutor(4) as threads, serving(tmp_path / "data") as server:
        sizes = threads.map(write_until_killed, acknowledged)
        eventually(lambda: len(acknowledged[1]) > 80)
        server.process.kill()
        sizes = list(sizes)

    with local_host.running(tmp_path / "data") as host:
        api = Api(host, list_projects(host.engine.store)[0].id, server.key)
        for (writer, facts), size in zip(acknowledged.items(), sizes, strict=True):
            stored = api.listed(userId=f"u{writer}")[::-1]
            assert stored[: len(facts)] == facts
            assert len(stored) - len(facts) in (0, size)
        assert_consistent(api)


def test_a_restart_keeps_the_key_and_the_memories(tmp_path):
    with serving(tmp_path / "data") as first:
        first.http.post("write", json={"userId": "ada", "content": "I keep bees."})
        first.process.terminate()
        first.process.wait()
    with serving(tmp_path / "data") as second:
        assert second.key == first.key
        assert "bees" in json.dumps(
            second.http.post("search", json={"userId": "ada", "query": "bees"}).json()
        )


def test_the_demo_recalls_the_new_home_and_not_the_old():
    _, recalled = run("demo").stdout.split("A new chat")
    assert "Porto" in recalled
    assert "peanuts" in recalled
    assert "Leeds" not in recalled
    assert "nothing relevant" in recalled
