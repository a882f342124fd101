"""With the index down, lost or being rebuilt, a search is right or it is a 503."""

import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import pytest

from reverie.errors import Unavailable
from reverie.index.opensearch import indexer as indexing
from reverie.index.opensearch import nominations, rebuild
from reverie.index.opensearch import search as searching
from reverie.index.opensearch.client import connect
from reverie.index.opensearch.documents import every_index
from reverie.index.opensearch.indexer import Indexer
from reverie.tenancy.scopes import scope_locators, scope_partition
from tests.opensearch.scopes import BEES, BOAT, CELLO, everything, indexed, markers


def is_refused(api):
    return api.post("search", userId="ada", query="bees", expect=503)


def lose_markers(api):
    """Leaves the index as one restored from an older snapshot would be."""
    with mock.patch.object(api.host.client, "bulk", side_effect=lambda body, **_: succeeded(body)):
        api.host.sync()


def succeeded(body):
    return {"items": [{"index": {}}] * body.count('"version_type"')}


@pytest.fixture(params=["refuses", "hangs"])
def dead_client(request):
    with socket.socket() as port, mock.patch.object(nominations, "SEARCH_SECONDS", 0.05):
        port.bind(("127.0.0.1", 0))
        if request.param == "hangs":
            port.listen()
        yield connect(f"http://127.0.0.1:{port.getsockname()[1]}")


def test_with_the_server_down_writes_succeed_and_the_table_answers(host, api, dead_client):
    api.write(BEES)
    host.sync()
    host.use_index(dead_client)
    api.write(BOAT)
    with mock.patch.object(dead_client, "msearch", wraps=dead_client.msearch) as asked:
        assert everything(api) == everything(api) == {BEES, BOAT}
    assert asked.call_count == 1
    host.use_index(dead_client, most_table_rows=1)
    assert is_refused(api)


def test_an_indexer_that_cannot_write_leaves_its_markers(host, api):
    api.write(BEES)
    with socket.socket() as port, pytest.raises(Unavailable):
        port.bind(("127.0.0.1", 0))
        Indexer(connect(f"http://127.0.0.1:{port.getsockname()[1]}"), host.prefix).redrive(host.engine.store)
    assert len(markers(api)) == 1


def test_an_index_that_cannot_be_read_is_never_an_empty_result(host, api):
    api.write(BEES)
    host.sync()
    host.client.indices.put_settings(index=every_index(host.prefix), body={"blocks.read": True})
    try:
        assert is_refused(api)
    finally:
        host.client.indices.put_settings(index=every_index(host.prefix), body={"blocks.read": False})


@pytest.mark.parametrize("written_since", [[], [CELLO]])
def test_a_lost_index_is_noticed_and_heals_itself(host, api, written_since):
    api.write_many([BEES, BOAT, "Works at Initech with Maria Lopez"])
    host.sync()
    host.indexer.drop()
    api.write_many(written_since)
    host.sync()
    assert is_refused(api)
    host.use_index()
    expected = everything(api)
    assert len(expected) == 3 + len(written_since)
    host.reset()
    host.sync()
    assert everything(api) == expected


def test_an_index_restored_to_an_earlier_state_is_noticed_and_loses_what_was_erased(host, api):
    bees, _ = api.write(BEES), api.write(BOAT)
    host.sync()
    api.delete(bees["id"])
    api.write(CELLO)
    lose_markers(api)
    assert is_refused(api)
    host.sync()
    assert (everything(api), indexed(api)) == ({BOAT, CELLO}, 2)


def test_a_backlog_too_long_to_read_is_searched_in_the_table(host, api):
    for content in (BEES, BOAT, CELLO):
        api.write(content)
    with mock.patch.object(searching, "MOST_UNINDEXED", 2):
        assert is_refused(api)
        host.use_index()
        assert everything(api) == {BEES, BOAT, CELLO}


@pytest.mark.parametrize("lost", [False, True])
def test_recall_stays_right_at_every_step_of_a_rebuild(host, api, lost):
    other = host.new_project()
    api.write_many([BEES, BOAT, CELLO])
    other.write(BOAT)
    other.write(BEES, userId="bob")
    host.sync()
    if lost:
        host.indexer.drop()
        host.use_index()
    partitions = [
        scope_partition(each.store, locator)
        for each in (api.tenant, other.tenant)
        for locator in scope_locators(each)
    ]
    done = 0
    with mock.patch.object(rebuild, "SCOPES_AT_ONCE", 2), mock.patch.object(indexing, "_ROWS_PER_ROUND", 2):
        for finished in rebuild.rebuild(host.engine.store, iter(partitions)):
            done += finished
            assert everything(api) == {BEES, BOAT, CELLO}
            host.indexer.redrive(host.engine.store, seconds=0)
    host.sync()
    host.reset()
    assert done == 3
    assert (everything(api), everything(other), everything(other, userId="bob")) == (
        {BEES, BOAT, CELLO},
        {BOAT},
        {BEES},
    )


def test_a_rebuild_waits_for_the_indexer_but_not_for_ever(host, api, travel):
    api.write(BEES)
    partitions = (scope_partition(api.tenant.store, locator) for locator in scope_locators(api.tenant))
    looks = rebuild.rebuild(host.engine.store, partitions)
    assert [next(looks), next(looks)] == [0, 0]
    travel(rebuild.STALLED_AFTER + 1)
    with pytest.raises(Unavailable, match="no progress"):
        next(looks)


def test_logs_hold_no_memory_text_even_at_debug_level(host, api, caplog):
    with caplog.at_level(logging.DEBUG):
        api.write("Keeps a quokka")
        host.sync()
        host.indexer.drop()
        api.post("search", userId="ada", query="quokka", expect=503)
    assert caplog.text
    assert "quokka" not in caplog.text


def test_requests_are_signed_for_the_region():
    class Recorder(BaseHTTPRequestHandler):
        def do_HEAD(self):
            signatures.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()

    signatures = []
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.handle_request).start()
        assert connect(f"http://127.0.0.1:{server.server_port}", "eu-west-2").ping()
    assert signatures[0].startswith("AWS4-HMAC-SHA256")
    assert "/eu-west-2/es/aws4_request" in signatures[0]
