import json

import pytest
from click.testing import CliRunner

from reverie.cli import main
from reverie.local.announcement import announced_url
from tests.support.local_service import service_env
from tests.support.processes import serving
from tests.support.scripted_model import MODEL


def reverie(*arguments, exits=0, **env):
    result = CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result.output


def test_a_folder_works_before_during_and_after_a_server(tmp_path, model):
    folder = tmp_path / "data"
    at = ["-u", "ada", "--data", folder]
    reverie("remember", "I keep bees.", *at)
    with serving(folder, **model.env) as server:
        assert "bees" in server.http.get("list?userId=ada").text
        # Only the server was told of the model.
        assert json.loads(reverie("remember", "I play the cello.", "--json", *at))["model"] == MODEL
        server.process.kill()
        server.process.wait()
    assert announced_url(folder) is None
    assert len(json.loads(reverie("list", "--json", *at))) == 2


def test_reading_never_starts_a_folder(tmp_path):
    assert "no Reverie data" in reverie("list", "-u", "ada", "--data", tmp_path / "typo", exits=1)
    assert not (tmp_path / "typo").exists()


def test_a_key_picks_a_folders_project_and_a_wrong_one_changes_nothing(tmp_path):
    at = ["-u", "ada", "--data", tmp_path]
    reverie("remember", "I keep bees.", *at)
    second = json.loads(reverie("projects", "create", "second", "--data", tmp_path, "--json"))["api_key"]
    assert "bees" not in reverie("list", *at, REVERIE_API_KEY=second)
    assert "key" in reverie("list", *at, "--api-key", "rvk_some_other_deployments_key", exits=1)
    assert "bees" in reverie("list", *at)


def test_a_typed_folder_beats_the_environments_service(tmp_path, project):
    reverie("remember", "I keep bees.", "-u", "ada", "--data", tmp_path, **service_env(project))
    assert project.listed() == []
    assert "bees" in reverie("list", "-u", "ada", "--data", tmp_path)


@pytest.mark.parametrize(
    ("options", "exits", "said"),
    [
        (["--url", "{url}"], 2, "needs a key"),
        (["--url", "{url}", "--data", "here"], 2, "not both"),
        (["--url", "{url}", "--api-key", "wrong"], 1, "key"),
        (["--url", "", "--api-key", "wrong"], 1, "REVERIE_URL"),
    ],
)
def test_bad_options_are_named(local_host, options, exits, said):
    assert said in reverie(
        "list", "-u", "ada", *(each.format(url=local_host.url) for each in options), exits=exits
    )
