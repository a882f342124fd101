import pytest

from tests.support import scripted_model as scripted
from tests.support.host import eventually
from tests.support.scripted_model import COST_USD, MODEL, OPERATOR_KEY, fact

OWN_KEY = "sk-the-projects-own-key"
KEYS = "/v1/tenant/model_keys/openai"
EMBEDDER = "text-embedding-3-small"


@pytest.fixture(autouse=True)
def with_a_model(host, provider):
    host.configure(**provider.env, REVERIE_MODELS="gpt-4o", REVERIE_EMBEDDING_MODELS=EMBEDDER)


def cost_of(reply):
    return reply["model"], reply["provider"], reply["costUsd"]


def test_remember_makes_one_call_and_reports_its_true_cost(api, provider):
    provider.extracts(
        fact(
            "Sarah mentors Marcus.",
            entities={"Sarah": "person", "Marcus": "person"},
            relations=[("Sarah", "mentors", "Marcus")],
        ),
        "User is a pilot.",
    )
    reply = api.remember("Sarah mentors Marcus")
    assert api.listed() == ["Sarah mentors Marcus."]
    assert cost_of(reply) == (MODEL, "openai-compatible", pytest.approx(COST_USD))
    assert len(provider.requests) == 1
    [edge] = api.get("graph", userId="ada", entity="Sarah")["edges"]
    assert (edge["source"], edge["relation"], edge["target"]) == ("Sarah", "mentors", "Marcus")


def test_the_graph_route_reads_both_speakers(api, provider):
    names = {"Zap": "org", "Berlin": "place"}
    provider.extracts(fact("Zap is in Berlin.", entities=names, relations=[("Zap", "located_in", "Berlin")]))
    reply = api.post("graph", userId="ada", user="Where is it?", assistant="Zap is in Berlin.")
    assert (reply["entities"], reply["relations"], reply["costUsd"]) == (2, 1, pytest.approx(COST_USD))


def test_a_model_replaces_the_fact_that_changed_and_no_other(api, provider):
    api.write_many(["Ich wohne in Leeds.", "Ich halte Bienen."])
    provider.extracts(fact("Ich wohne in Porto.", replaces=["Leeds", "Bienen"]))
    api.remember("Ich wohne jetzt in Porto")
    assert sorted(api.listed()) == ["Ich halte Bienen.", "Ich wohne in Porto."]
    assert len(provider.requests) == 1


def test_a_model_is_shown_only_redacted_text_and_the_speakers_own_facts(api, provider):
    shared = {"scope": "workspace", "workspaceId": "team"}
    api.write("I rent in Leeds", userId="bo", **shared)
    api.write("I rent in York", userId="ada")
    reply = api.remember("I rent in Porto, write to ada@example.com", userId="ada", **shared)
    [request] = provider.requests
    assert request.data["known"] == []
    assert "ada@example.com" not in request.text
    assert "[EMAIL_" in reply["written"][0]["content"]


def test_a_note_that_the_assistant_repeats_adds_nothing(api, provider):
    api.write("I keep bees in my garden")
    provider.always(scripted.facts("User keeps bees in their garden."), "extraction")
    for user in ("ok", "thanks, that is right", ""):
        assert api.remember(user, assistant="You keep bees in your garden.")["count"] == 0


def test_write_asks_a_model_once_and_only_about_a_close_neighbour(api, provider):
    for content in ("The standup is at 9", "I keep bees", "I keep bees"):
        assert cost_of(api.write(content))[1:] == ("builtin", 0)
    assert not provider.requests
    provider.contradicts(["standup"], ["standup"])
    memories = [{"content": "The standup is at 10"}, {"content": "I keep bees on the roof"}]
    reply = api.post("write/batch", userId="ada", memories=memories)
    assert cost_of(reply) == (MODEL, "openai-compatible", pytest.approx(COST_USD))
    assert len(provider.requests) == 1
    assert "The standup is at 9" not in api.listed()
    assert "I keep bees" in api.listed()


def test_extract_overrides_the_projects_settings(api, provider):
    api.change_settings(extractionPrompt="Only work.", minImportance=0.9)
    provider.always(scripted.facts(fact("User keeps bees.", importance=0.3)), "extraction")
    assert api.remember("I keep bees", extract={"model": "not-allowed"})["count"] == 0
    overrides = {"model": "gpt-4o", "prompt": "Only hobbies.", "minImportance": 0.2}
    reply = api.remember("I keep bees", extract=overrides)
    assert (reply["count"], reply["model"], reply["costUsd"]) == (1, "gpt-4o", pytest.approx(0.0035))
    first, second = provider.requests
    assert (first.body["model"], "Only work." in first.text) == (MODEL, True)
    assert ("Only hobbies." in second.text, "Only work." in second.text) == (True, False)


@pytest.mark.parametrize(
    "outage", [scripted.fail(503), scripted.rate_limit(60), scripted.stall(), scripted.broken_json()]
)
def test_an_outage_is_502_and_stores_and_charges_nothing(host, api, provider, outage):
    host.configure(**provider.env, REVERIE_MODEL_TIMEOUT="0.5")
    provider.always(outage)
    assert api.remember("I keep bees", keepMessages=True, expect=502)["code"] == "provider_error"
    usage = api.get("usage")
    assert (usage["stored"]["used"], usage["writes"]["used"]) == (0, 0)


def test_a_projects_key_is_used_for_it_alone_until_it_is_deleted(host, api, provider):
    api.call("PUT", KEYS, api_key=OWN_KEY)
    api.remember("I keep bees")
    host.new_project().remember("I keep bees")
    api.delete(KEYS)
    api.remember("I rent in Leeds")
    assert [request.key for request in provider.requests] == [OWN_KEY, OPERATOR_KEY, OPERATOR_KEY]


def test_a_projects_key_is_never_read_back_or_stored_in_the_clear(host, api, provider, caplog):
    provider.always(scripted.fail(401, f"Incorrect API key provided: {OWN_KEY}"))
    replies = [api.call("PUT", KEYS, api_key=OWN_KEY), api.get("settings"), api.get("audit")]
    replies += [api.remember("I keep bees", expect=502), api.send("GET", KEYS).text]
    assert replies[0] == {"provider": "openai", "configured": True}
    assert OWN_KEY not in f"{replies} {host.rows(api.project_id)} {caplog.text}"
    assert OWN_KEY.encode() not in api.tenant.project.model_keys["openai"]


def test_a_key_alone_sends_no_text_anywhere(host, api, provider):
    host.configure(**{**provider.env, "REVERIE_MODEL": ""})
    api.call("PUT", KEYS, api_key=OWN_KEY)
    assert cost_of(api.remember("I keep bees", extract={"model": MODEL})) == ("builtin", "builtin", 0)
    assert not provider.requests


def test_a_project_can_embed_with_a_provider_and_its_own_key(api, provider):
    api.write("I rent in Leeds")
    api.call("PUT", KEYS, api_key=OWN_KEY)
    api.change_settings(embeddingModel=EMBEDDER)
    eventually(lambda: api.post("search", userId="ada", query="Leeds")["model"] == EMBEDDER, 30)
    assert cost_of(api.write("I keep bees")) == (EMBEDDER, "openai-compatible", pytest.approx(2e-7))
    assert api.found("keep bees")[0] == "I keep bees"
    assert api.found("rent in Leeds")[0] == "I rent in Leeds"
    assert {request.key for request in provider.requests} == {OWN_KEY}
    api.delete(KEYS, expect=400)
