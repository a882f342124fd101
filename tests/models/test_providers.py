import base64
import logging
import socket
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from botocore.credentials import Credentials

from reverie.errors import ProviderError, ProviderNotConfigured
from reverie.models import endpoint
from reverie.models.catalog import EMBEDDING_SHARE, Catalog
from reverie.models.failures import ProviderRefused
from reverie.models.prices import Meter, host_of
from tests.support import scripted_model as scripted
from tests.support.scripted_model import OPERATOR_KEY, Gate, Reply, fail, rate_limit, say

SCHEMA = {"type": "object", "properties": {}}
HELLO = {"messages": [{"role": "user", "content": "Hi"}]}
TITAN = "bedrock/amazon.titan-embed-text-v2:0"


@pytest.fixture(autouse=True)
def dummy_role_and_short_pauses(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "testing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_SECONDS", 0.01)


def no_key(_provider):
    return None


def catalog(provider, **settings):
    return Catalog.from_env({**provider.env, **settings}, lambda: "the built-in embedder")


def complete(provider, name=None, own_key=no_key, **settings):
    return (
        catalog(provider, **settings).language_model(name, own_key).complete("Rules", "Text", schema=SCHEMA)
    )


def chat(provider, **settings):
    return catalog(provider, **settings).chat(None, no_key)


def embed(provider, name, texts):
    return catalog(provider, REVERIE_EMBEDDING_MODELS=name).embedder(name, no_key).embed(texts)


def test_the_catalog_and_the_cipher_import_nothing_heavy():
    code = (
        "import sys, reverie.models.catalog, reverie.models.failures, reverie.tenancy.cipher;"
        "print({'openai', 'numpy', 'botocore', 'genai_prices', 'cryptography'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("use", ["language_model", "chat"])
def test_without_reverie_model_no_key_or_setting_opens_a_model(provider, use):
    models = catalog(provider, REVERIE_MODEL=" ", REVERIE_MODELS="gpt-4o")
    assert (models.default_model, models.models) == (None, ())
    with pytest.raises(ProviderNotConfigured, match="REVERIE_MODEL"):
        getattr(models, use)("gpt-4o", lambda _: "sk-the-projects-own")


def test_lists_start_with_the_default_and_name_each_model_once(provider):
    models = catalog(provider, REVERIE_MODELS="gpt-4o, gpt-4o-mini,", REVERIE_EMBEDDING_MODELS=TITAN)
    assert models.models == ("gpt-4o-mini", "gpt-4o")
    assert models.embedding_models == ("builtin", TITAN)
    assert models.embedder("builtin", no_key) == "the built-in embedder"
    assert OPERATOR_KEY not in repr(models) + repr(models.chat(None, no_key))
    with pytest.raises(ProviderNotConfigured, match="REVERIE_EMBEDDING_MODELS"):
        models.embedder("text-embedding-3-large", no_key)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}, "OPENAI_API_KEY"),
        ({"OPENAI_BASE_URL": "localhost/v1"}, "OPENAI_BASE_URL"),
        ({"OPENAI_BASE_URL": "http://localhost:port/v1"}, "OPENAI_BASE_URL"),
        ({"REVERIE_MODEL": "anthropic/claude-haiku-4-5"}, "ANTHROPIC_API_KEY"),
        ({"REVERIE_MODEL": "bedrock/m", "AWS_REGION": ""}, "AWS_REGION"),
        ({"REVERIE_MODEL_TIMEOUT": "soon"}, "REVERIE_MODEL_TIMEOUT"),
    ],
)
def test_a_missing_or_bad_setting_is_named(provider, settings, named):
    with pytest.raises(ProviderNotConfigured, match=named):
        catalog(provider, **settings).language_model(None, no_key)


@pytest.mark.parametrize(
    ("name", "holder", "path", "sent"),
    [
        ("hf.co/org/model:Q4", "openai", "/v1", "hf.co/org/model:Q4"),
        ("openai/gpt-oss-20b", "openai", "/v1", "openai/gpt-oss-20b"),
        ("openai-compatible/anthropic/claude", "openai", "/v1", "anthropic/claude"),
        ("anthropic/claude-haiku-4-5", "anthropic", "/v1", "claude-haiku-4-5"),
        ("bedrock/openai.gpt-oss-20b-1:0", "bedrock", "/openai/v1", "openai.gpt-oss-20b-1:0"),
    ],
)
def test_a_name_picks_its_provider_and_that_providers_key(provider, name, holder, path, sent):
    spend = complete(provider, name, lambda asked: f"own-{asked}-key").spend
    [request] = provider.requests
    assert (request.path, request.body["model"]) == (f"{path}/chat/completions", sent)
    assert (request.key, spend.model) == (f"own-{holder}-key", name)


def test_a_local_server_needs_no_key_and_costs_nothing(provider):
    spend = complete(provider, REVERIE_MODEL="mistral", OPENAI_API_KEY="").spend
    assert provider.requests[0].key is None
    assert (spend.provider, spend.cost_usd, spend.input_tokens) == ("openai-compatible", 0, 1000)


@pytest.mark.parametrize("name", ["anthropic/claude-haiku-4-5", "bedrock/openai.gpt-oss-20b-1:0"])
def test_credentials_for_a_provider_that_the_operator_never_named_are_not_spent(provider, name):
    with pytest.raises(ProviderNotConfigured, match="REVERIE_MODELS"):
        complete(provider, name, ANTHROPIC_API_KEY="sk-ant-lying-around")
    assert not provider.requests


def test_projects_calling_at_once_share_no_key_or_cookie(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-operator")
    provider.always(say(headers={"Set-Cookie": "account=first"}))
    models = catalog(provider)

    def call(number):
        key = f"sk-project-{number}" if number % 3 else None
        models.language_model(None, lambda _: key).complete("Rules", key or OPERATOR_KEY)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(call, range(30)))
    assert len(provider.requests) == 30
    for request in provider.requests:
        assert request.key == request.messages[-1]["content"]
        assert not {"cookie", "openai-organization"} & set(request.headers)


def test_bedrocks_token_follows_the_roles_renewed_credentials(provider, monkeypatch):
    model = catalog(provider, REVERIE_MODEL="bedrock/openai.gpt-oss-20b-1:0").language_model(None, no_key)
    for access_key in ("FIRST", "RENEWED"):
        renewed = Credentials(access_key, "secret", "session")
        monkeypatch.setattr("botocore.session.Session.get_credentials", lambda _, found=renewed: found)
        spend = model.complete("Rules", "Text").spend
        signed = base64.b64decode(provider.requests[-1].key.removeprefix("bedrock-api-key-")).decode()
        assert f"X-Amz-Credential={access_key}" in signed
    assert spend.provider == "bedrock"
    assert spend.cost_usd > 0


def test_cost_is_the_list_price_of_the_model_that_answered(provider):
    cached = {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 800},
    }
    provider.script(
        say(extra={"model": "gpt-4o-mini-2024-07-18"}),
        say(usage=cached),
        say(extra={"model": "gpt-4o"}),
        say(usage=None),
    )
    spends = [complete(provider).spend for _ in range(4)]
    assert [spend.cost_usd for spend in spends] == pytest.approx([0.00021, 0.00015, 0.0035, 0])
    assert [spend.model for spend in spends] == ["gpt-4o-mini", "gpt-4o-mini", "gpt-4o", "gpt-4o-mini"]


def test_a_known_host_is_named_and_charges_its_own_price():
    assert host_of("https://api.openai.com/v1") == "openai"
    usage = {"prompt_tokens": 1000}
    hosted = Meter("m", "openai/gpt-oss-20b", host_of("https://api.groq.com/openai/v1")).spend(usage)
    local = Meter("m", "openai/gpt-oss-20b", host_of("http://localhost:11434/v1")).spend(usage)
    assert (hosted.provider, hosted.cost_usd > 0, local.cost_usd) == ("groq", True, 0)


def test_a_passing_failure_is_retried(provider):
    provider.script(rate_limit(), fail(503), "Fine")
    assert complete(provider).text == "Fine"


@pytest.mark.parametrize(("reply", "calls"), [(fail(500), 3), (fail(401), 1), (rate_limit(60), 1)])
def test_retries_stop_when_they_cannot_help(provider, reply, calls):
    provider.always(reply)
    with pytest.raises(ProviderError, match=f"HTTP {reply.status}"):
        complete(provider)
    assert len(provider.requests) == calls


def test_the_default_time_limits_fit_inside_the_gateways(provider):
    assert catalog(provider).model_seconds * (1 + 2 * EMBEDDING_SHARE) < 29


def test_a_stalled_provider_times_out(provider):
    provider.always(scripted.stall())
    with pytest.raises(ProviderError, match="in time"):
        complete(provider, REVERIE_MODEL_TIMEOUT="0.3")


def test_a_dripping_reply_times_out_and_is_hung_up_on(provider):
    provider.always(scripted.drip("x" * 1000))
    with pytest.raises(ProviderError, match="in time"):
        complete(provider, REVERIE_MODEL_TIMEOUT="1.5")
    assert provider.hung_up.wait(10)


def test_a_server_that_is_down_is_a_provider_error(provider):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(ProviderError, match="connection"):
            complete(provider, OPENAI_BASE_URL=f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1")


@pytest.mark.parametrize(
    "reply",
    [Reply(raw="<html>"), Reply(raw={"choices": 3}), Reply(raw={"error": {"code": 1}}), scripted.break_off()],
)
def test_a_reply_that_is_not_a_completion_is_a_provider_error(provider, reply):
    provider.always(reply)
    with pytest.raises(ProviderError):
        complete(provider)


def test_errors_and_logs_carry_no_key_or_text(provider, caplog):
    secret = "-".join(["bees", "in", "Leeds"])
    provider.always(fail(401, f"Bad key {OPERATOR_KEY} (sk-oper****6789) for {secret}"))
    with caplog.at_level(logging.DEBUG), pytest.raises(ProviderRefused) as caught:
        catalog(provider).language_model(None, no_key).complete("Rules", secret)
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text + str(caught.value.extras)
    assert OPERATOR_KEY not in shown
    assert secret not in shown
    assert "sk-oper" not in str(caught.value.body)


def test_parameters_that_a_server_rejects_are_given_up_and_stay_so(provider):
    def picky(request):
        for parameter in ("max_tokens", "temperature", "response_format"):
            if parameter in request.body:
                return fail(400, f"Unsupported parameter: '{parameter}'.", param=parameter)
        return "{}"

    provider.always(picky)
    assert complete(provider, "picky").text == "{}"
    accepted = provider.requests[-1]
    assert "max_completion_tokens" in accepted.body
    assert '"properties"' in accepted.messages[0]["content"]
    provider.requests.clear()
    complete(provider, "picky")
    assert [request.body for request in provider.requests] == [accepted.body]


def test_an_unexplained_refusal_gets_one_plain_try_and_teaches_nothing(provider):
    provider.script(fail(400, "Invalid request."))
    complete(provider)
    complete(provider)
    assert ["response_format" in request.body for request in provider.requests] == [True, False, True]


def test_a_models_thoughts_are_not_its_answer(provider):
    provider.script('<reasoning>Perhaps {"a": 1}</reasoning>\n{}', scripted.truncate("<think>Well"))
    assert complete(provider).text == "{}"
    cut_off = complete(provider)
    assert (cut_off.text, cut_off.truncated) == ("", True)


def test_chat_leaves_unknown_fields_alone_both_ways(provider):
    body = {**HELLO, "model": "gpt-4o-mini", "top_k": 5, "vendor": {"a": [1, None]}, "stop": None}
    provider.script(say(extra={"citations": ["one"]}))
    reply = chat(provider).send(body)
    assert provider.requests[0].body == body
    assert reply["citations"] == ["one"]
    assert chat(provider).spend(reply).cost_usd == pytest.approx(scripted.COST_USD)


@pytest.mark.parametrize("how", ["send", "stream"])
def test_a_chat_refusal_keeps_its_status_and_body(provider, how):
    provider.always(rate_limit(7))
    with pytest.raises(ProviderRefused) as caught:
        getattr(chat(provider), how)(HELLO)
    assert (caught.value.status, caught.value.retry_after_ms) == (429, 7000)
    assert caught.value.body == rate_limit().raw
    assert len(provider.requests) == 1


def test_a_stream_gives_its_first_word_before_the_provider_finishes(provider):
    gate = Gate()
    provider.script(scripted.hold(gate, "One two"))
    chunks = chat(provider).stream(HELLO, usage=True)
    assert [next(chunks)["choices"][0]["delta"]["content"] for _ in range(2)] == ["", "One"]
    gate.release()
    assert chat(provider).spend(list(chunks)[-1]).cost_usd == pytest.approx(scripted.COST_USD)


def test_a_server_that_cannot_count_a_stream_still_streams(provider):
    provider.script(fail(400, "Unknown field stream_options"), scripted.call_tool("memory_fetch", id="m"))
    *_, last = chat(provider).stream(HELLO, usage=True)
    assert last["choices"][0]["finish_reason"] == "tool_calls"


def test_closing_an_unread_stream_hangs_up(provider):
    provider.script(scripted.drip("word " * 500))
    chat(provider).stream(HELLO).close()
    assert provider.hung_up.wait(10)


@pytest.mark.parametrize(
    "reply",
    [
        scripted.break_off(),
        say(stream_error={"message": "Overloaded"}),
        scripted.hold(Gate()),
        Reply(raw='data: {"choices": []}\n\n', headers={"Content-Type": "text/event-stream"}),
    ],
)
def test_an_unfinished_stream_is_an_error(provider, reply):
    provider.script(reply)
    with pytest.raises(ProviderError):
        list(chat(provider, REVERIE_CHAT_TIMEOUT="0.5").stream(HELLO))


@pytest.mark.parametrize(
    ("name", "calls", "cost"),
    [("text-embedding-3-small", 2, 8e-6), (TITAN, 40, 8e-6), ("bedrock/cohere.embed-english-v3", 1, 0)],
)
def test_embeddings_come_back_in_order_at_unit_length(provider, name, calls, cost):
    texts = [f"note {number}" for number in range(40)]
    vectors, spend = embed(provider, name, texts)
    expected = np.array([scripted.vector(text) for text in texts])
    assert vectors.dtype == np.float32
    assert np.allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True))
    assert (len(provider.requests), spend.model, spend.cost_usd) == (calls, name, pytest.approx(cost))


def test_a_text_too_long_for_the_embedder_is_cut(provider):
    embed(provider, "text-embedding-3-small", ["猫" * 40_000])
    assert provider.requests[0].body["input"] == ["猫" * 2666]


@pytest.mark.parametrize(
    "rows", [[], [[1.0]], [[1.0], [1.0, 2.0]], [[0.0], [1.0]], ["a", "b"], [[None], [1]]]
)
def test_unusable_embeddings_are_a_provider_error(provider, rows):
    provider.always(Reply(raw={"data": [{"embedding": row} for row in rows]}))
    with pytest.raises(ProviderError):
        embed(provider, "text-embedding-3-small", ["one", "two"])
