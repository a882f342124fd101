"""The operator's commands on a deployment."""

from unittest import mock

import pytest

from reverie.aws.environment import IndexKind
from reverie.cli import reembed as reembed_command
from reverie.memory import embedding
from tests.opensearch.scopes import BEES, BOAT, CELLO, everything
from tests.support.aws_deployment import cloudformation_answering, deployed, reverie
from tests.support.host import Api
from tests.support.scripted_model import ScriptedModel

EMBEDDER = "text-embedding-3-small"


def test_projects_and_keys_are_managed_with_env(deployment):
    made = deployment.command("projects", "create", "shop", "--tier", "pro", "--json")
    api = Api(deployment, made["project_id"], made["api_key"])
    deployment.command("projects", "update", "shop", "--max-stored", "1")
    api.write(BEES)
    api.write(BOAT, expect=429)
    [key] = deployment.command("keys", "list", "shop", "--json")
    deployment.command("keys", "revoke", "shop", key["key_id"])
    api.get("usage", expect=401)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ({"error": "ValidationError"}, "There is no stack Reverie-prod in us-east-1"),
        ({"error": "ExpiredToken"}, "(ExpiredToken). Check your AWS credentials"),
        ({"stack": {"StackName": "Reverie-prod"}}, "its status is CREATE_IN_PROGRESS"),
    ],
)
def test_a_deployment_that_cannot_be_reached_says_why(answer, said):
    with cloudformation_answering(**answer):
        assert said in reverie("projects", "list", "--env", "prod", fails=True)


def test_a_missing_region_or_a_second_target_is_named(monkeypatch, tmp_path):
    assert "not both" in reverie("projects", "list", "--env", "prod", "--data", tmp_path, fails=True)
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    assert "Set AWS_REGION" in reverie("projects", "list", "--env", "prod", fails=True)


@pytest.mark.parametrize("options", [[], ["--drop"]])
def test_recall_stays_right_while_the_index_is_rebuilt(deployment, options):
    api, other = deployment.new_project(), deployment.new_project()
    api.write_many([BEES, BOAT])
    other.write(CELLO)
    deployment.settle()
    expected = {BEES, BOAT}

    def use_the_service():
        assert everything(api) == expected
        api.write(CELLO)
        expected.add(CELLO)
        deployment.settle()

    deployment.between_looks = use_the_service
    assert deployment.command("index", "rebuild", *options, "--json") == {"scopes": 2}
    deployment.search_only_the_index()
    assert (everything(api), everything(other)) == ({BEES, BOAT, CELLO}, {CELLO})


def test_a_service_with_the_embedded_index_has_nothing_to_rebuild(aws_host):
    with deployed(aws_host, IndexKind.EMBEDDED) as trial:
        api = trial.new_project()
        api.write(BEES)
        assert "no index to rebuild" in trial.command("index", "rebuild", "--drop")
        assert everything(api) == {BEES}


def test_recall_stays_right_while_the_embedding_model_changes(host, api, monkeypatch):
    monkeypatch.setattr(embedding, "_ROWS_PER_STEP", 2)
    monkeypatch.setattr(reembed_command, "POLL_SECONDS", 0.02)
    api.write_many([BEES, BOAT, CELLO])
    api.write(BEES, userId="bob")
    target = "--url", host.url, "--api-key", api.key
    step, seen = embedding.reembed_step, []

    def step_and_search(tenant, job):
        seen.append((api.found("wooden boat")[:1], everything(api), everything(api, userId="bob")))
        step(tenant, job)

    with ScriptedModel() as provider, mock.patch.object(embedding, "reembed_step", step_and_search):
        host.configure(**provider.env, REVERIE_EMBEDDING_MODELS=EMBEDDER)
        assert f"builtin, {EMBEDDER}" in reverie("reembed", "unlisted", *target, fails=True)
        assert reverie("reembed", EMBEDDER, *target, "--json") == {"embedding_model": EMBEDDER, "embedded": 4}
        assert reverie("reembed", EMBEDDER, *target, "--json")["embedded"] == 0
        host.settle()
        reply = api.post("search", userId="ada", query="wooden boat")
    assert (reply["model"], reply["results"][0]["content"]) == (EMBEDDER, BOAT)
    assert len(seen) > 6
    assert all(each == ([BOAT], {BEES, BOAT, CELLO}, {BEES}) for each in seen)
