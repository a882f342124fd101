"""A unique word and an SSN go through every write path. The SSN is never kept, and the word can be erased."""

import logging

import pytest

from reverie.api.table import all_routes
from tests.support.traces import places_holding
from tests.trust import writes
from tests.trust.writes import ADDRESS, CONFIGURATION, ERASING, STORING, questions

SSN = "536-90-4399"


@pytest.fixture
def holding(api, provider, caplog):
    """The places, of all that the host writes to, that hold a text."""
    caplog.set_level(logging.DEBUG, "reverie")

    def places(text):
        return places_holding(api.host, text) | ({"logs"} if text in caplog.text else set())

    return places


def with_canary(word):
    return f"I keep a {word} at {word.title()} Corp and my SSN is {SSN}."


def finish_background_work(api):
    api.host.settle()
    for job in api.get("jobs", limit=100)["data"]:
        api.wait(f"jobs/{job['jobId']}")
    api.host.settle()


def test_no_path_keeps_the_ssn_and_erasing_the_person_leaves_no_word(api, provider, holding, monkeypatch):
    word, person = "quillomander", "canary-7c2d"
    # Other tests leave the usual person on the same host.
    monkeypatch.setattr(writes, "PERSON", person)
    for address, field in ((ADDRESS, "userId"), (writes.SHARED, "userId"), (writes.MEM0_ADDRESS, "user_id")):
        monkeypatch.setitem(address, field, person)
    said, routes = with_canary(word), set()

    def send(sent):
        reply = sent.send(api, **{"Idempotency-Key": f"{word}-{len(routes)}-{hash(str(sent))}"})
        assert reply.is_success, (sent.route, reply.text)
        routes.add(sent.route)
        assert holding(SSN) == set(), sent.route

    for path in STORING.values():
        send(path(api, said))
    for sent in questions(api, said):
        send(sent)
    finish_background_work(api)
    assert holding(SSN) == set()
    assert holding(word) == ({"folder"} if api.host.name == "local" else {"table", "index", "bucket"})
    assert not [call.kind for call in provider.requests if call.kind != "chat" and SSN in call.text]

    api.post("people/forget", **ADDRESS)
    finish_background_work(api)
    assert holding(word) == holding(word.title()) == holding(person) == set()

    routes |= {path(api, "Nothing much.").route for path in ERASING.values()}
    changing = [each for each in all_routes() if each.method != "GET"]
    assert routes == {f"{r.method} {r.path}" for r in changing if not r.path.startswith(CONFIGURATION)}
    api.post("people/forget", **ADDRESS)
    finish_background_work(api)


@pytest.mark.parametrize("name", ERASING)
def test_each_way_of_erasing_leaves_no_word_even_in_an_earlier_export(api, holding, name):
    word = name.replace("_", "") + "osaur"
    sent = ERASING[name](api, with_canary(word))
    api.post("exports", all=True)
    finish_background_work(api)
    assert holding(word)

    assert sent.send(api).is_success
    finish_background_work(api)
    assert holding(word) == holding(word.title()) == holding(SSN) == set()
