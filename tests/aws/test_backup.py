"""Backup and restore, on each host and between them."""

import itertools
import json
import stat
import threading
import zipfile
from contextlib import contextmanager
from unittest import mock

import pytest

from reverie import worker
from reverie.aws import backup
from reverie.aws.environment import IndexKind, Variable
from reverie.memory import forget
from reverie.store.dynamodb import DynamoStore
from reverie.store.dynamodb_scan import TableReader
from reverie.tenancy.models import own_key
from tests.opensearch.scopes import BEES, BOAT, CELLO, everything
from tests.support import local_host
from tests.support.aws_deployment import deployed, reverie
from tests.support.host import Api
from tests.support.integrity import assert_consistent

MODEL_KEY = "/v1/tenant/model_keys/openai"


def on(host, api):
    return Api(host, api.project_id, api.key)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def laptop(tmp_path):
    with local_host.running(tmp_path / "live") as host:
        yield host


@contextmanager
def restored_locally(file, api):
    folder = file.with_name("restored")
    reverie("restore", file, "--data", folder)
    with local_host.running(folder) as host:
        yield on(host, api)


@contextmanager
def after_reading_a_scope(work):
    read = TableReader.partition

    def read_then_work(reader, name):
        yield from read(reader, name)
        work()

    with mock.patch.object(TableReader, "partition", read_then_work):
        yield


def test_a_local_backup_taken_amid_writes_holds_all_that_was_acknowledged(laptop, file):
    api = laptop.new_project()
    api.call("PUT", MODEL_KEY, api_key="sk-own")
    before = [fact["content"] for fact in api.write_many([BEES, BOAT])]
    stop = threading.Event()

    def write():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            api.write(f"Hive {number} is full", userId=f"keeper {number % 3}")

    (writer := threading.Thread(target=write)).start()
    try:
        reverie("backup", file, "--data", laptop.engine.folder)
    finally:
        stop.set()
        writer.join()
    api.write(CELLO)
    with restored_locally(file, api) as restored:
        assert everything(restored) == set(before)
        assert own_key(restored.tenant, "openai") == "sk-own"
        assert_consistent(restored)
    assert {path.name for path in file.parent.iterdir()} == {"live", "restored", file.name}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (file, *file.parent.glob("restored/*"))} == {0o600}


def test_nothing_is_overwritten(laptop, file):
    api, data = laptop.new_project(), ("--data", laptop.engine.folder)
    reverie("backup", file, *data)
    api.write(BEES)
    assert "must be a new file" in reverie("backup", file, *data, fails=True)
    assert "already holds data" in reverie("restore", file, *data, fails=True)
    assert "needs --env" in reverie("restore", file, "--replace", *data, fails=True)
    assert api.listed() == [BEES]


def _flipped(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0xFF
    file.write_bytes(content)


def _from_the_future(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("reverie-backup.json", json.dumps({"version": 2, "created_at": ""}))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (_flipped, "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:-100]), "is damaged"),
        (lambda file: zipfile.ZipFile(file, "w").close(), "not a file that `reverie backup` made"),
        (_from_the_future, "later release"),
    ],
)
def test_a_bad_file_is_refused_before_anything_changes(deployment, file, spoil, said):
    api = deployment.new_project()
    deployment.command("backup", file)
    spoil(file)
    assert said in reverie("restore", file, "--data", file.with_name("new"), fails=True)
    assert not list(file.parent.glob("new/*"))
    assert said in deployment.command("restore", file, "--replace", fails=True)
    assert api.listed() == []


def test_a_service_moves_to_aws_and_back_with_every_row(laptop, deployment, file):
    api = laptop.new_project()
    api.remember("I live in Leeds. My sister Anna works at Acme.")
    api.write(BEES, userId="bob", expiresAt="2090-01-01T00:00:00Z")
    api.call("PUT", MODEL_KEY, api_key="sk-own")
    rows, found = set(laptop.engine.store.everything()), everything(api)
    reverie("backup", file, "--data", laptop.engine.folder)

    assert f"openai key of {api.project_id} was encrypted elsewhere" in deployment.command("restore", file)
    assert any(put.due for put in rows) and any(put.expires for put in rows)
    assert rows <= set(deployment.puts())
    deployment.search_only_the_index()
    assert everything(on(deployment, api)) == found

    deployment.command("backup", again := file.with_name("again.zip"))
    with restored_locally(again, api) as restored:
        assert everything(restored) == found
        assert_consistent(restored)


@pytest.mark.parametrize("index", IndexKind)
def test_replacing_takes_a_deployment_back_with_its_index_and_caches(aws_host, file, index):
    with deployed(aws_host, index) as deployment:
        api = deployment.new_project()
        bees, _ = api.write_many([BEES, BOAT])
        deployment.command("backup", file)
        api.delete(bees["id"])
        later_ids = {api.write(CELLO)["id"], api.write(CELLO, userId="bob")["id"]}
        later_project = deployment.new_project()
        later_project.write(BEES)
        deployment.settle()
        assert (everything(api), everything(api, userId="bob")) == ({BOAT, CELLO}, {CELLO})

        assert "add --replace" in deployment.command("restore", file, fails=True)
        assert deployment.command("restore", file, "--replace", "--json")["projects"] == 1
        if index is IndexKind.OPENSEARCH:
            deployment.search_only_the_index()
        assert (everything(api), everything(api, userId="bob")) == ({BEES, BOAT}, set())
        assert later_ids.isdisjoint(
            api.write("Bakes rye bread", userId=user)["id"] for user in ("ada", "bob")
        )
        deployment.settle()
        assert everything(api, userId="bob") == {"Bakes rye bread"}
        assert_consistent(api)
        later_project.get("usage", expect=401)
        assert not deployment.rows(later_project.project_id)


def test_a_restore_that_is_cut_short_stays_closed_and_can_be_repeated(deployment, file):
    api = deployment.new_project()
    api.write(BEES)
    deployment.command("backup", file)
    write_each = DynamoStore.write_each

    def until_a_memory_is_loaded(store, writes):
        write_each(store, writes)
        if any(BEES.encode() in getattr(write, "body", b"") for write in writes):
            raise KeyboardInterrupt

    with mock.patch.object(DynamoStore, "write_each", until_a_memory_is_loaded):
        deployment.command("restore", file, "--replace", fails=True)
    api.get("usage", expect=401)
    deployment.command("restore", file)
    assert everything(api) == {BEES}


def test_a_scope_that_changes_while_it_is_read_is_read_again(deployment, file):
    api = deployment.new_project()
    bees = api.write(BEES)
    changes = iter([lambda: (api.delete(bees["id"]), api.write(BOAT), api.write(CELLO, userId="bob"))])
    with after_reading_a_scope(lambda: next(changes, lambda: None)()):
        assert "Warning" not in deployment.command("backup", file)
    with restored_locally(file, api) as restored:
        assert restored.listed() == [BOAT]
        assert_consistent(restored)


def test_a_scope_that_never_rests_is_reported_and_still_adds_up(deployment, file, monkeypatch):
    monkeypatch.setattr(backup, "_PAUSES", (0,))
    api = deployment.new_project()
    api.write(BEES)
    read = TableReader.partition

    def head_then_later_rows(reader, name):
        head = [put for page in read(reader, name) for put in page if put.key.sort == "H"]
        api.write(BOAT)
        yield head + [put for page in read(reader, name) for put in page if put.key.sort != "H"]

    with mock.patch.object(TableReader, "partition", head_then_later_rows):
        assert "never stopped changing" in deployment.command("backup", file)
    with restored_locally(file, api) as restored:
        restored.write(CELLO)
        assert everything(restored) == {BEES, BOAT, CELLO}
        assert_consistent(restored)


def test_a_forget_that_finishes_during_the_backup_is_finished_again_after_a_restore(
    deployment, file, monkeypatch
):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 1)
    api = deployment.new_project()
    api.write_many([BEES, BOAT, CELLO])
    job_id, read_the_rest = api.forget()["jobId"], TableReader.partitions_without

    def finish_first(reader, text):
        while not worker.run_step(deployment.engine, api.project_id, job_id):
            pass
        return read_the_rest(reader, text)

    with mock.patch.object(TableReader, "partitions_without", finish_first):
        deployment.command("backup", file)
    with restored_locally(file, api) as restored:
        assert restored.listed() == []
        assert restored.wait(f"jobs/{job_id}")["count"] == 3
        assert not any(CELLO.encode() in row.body for row in restored.host.rows(api.project_id))


def test_a_past_moment_is_read_from_a_temporary_table(deployment, file):
    api, client = deployment.new_project(), deployment.engine.dynamodb
    api.write(BEES)
    tables, copy_table = client.list_tables()["TableNames"], backup.copy_table

    def copy_after_a_later_write(source, *rest):
        assert source.setting(Variable.TABLE) not in tables
        api.write(BOAT)
        return copy_table(source, *rest)

    with mock.patch.object(backup, "copy_table", copy_after_a_later_write):
        made = deployment.command("backup", file, "--at", "2027-01-01T10:30+01:00", "--json")
    assert made["as_of"] == "2027-01-01T09:30:00.000Z"
    assert client.list_tables()["TableNames"] == tables
    with restored_locally(file, api) as restored:
        assert restored.listed() == [BEES]
