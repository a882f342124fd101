import json
import socket

from click.testing import CliRunner

from reverie.cli import main
from tests.support.local_service import service_env
from tests.support.scripted_model import Gate, fail, hold


def doctor(api, *options):
    return CliRunner().invoke(main, ["doctor", *options], env=service_env(api), catch_exceptions=False)


def failures(api, *options):
    result = doctor(api, "--json", *options)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["healthy"]) == (1, False)
    return {each["check"]: each["advice"] for each in report["checks"] if each["status"] == "failed"}


def test_a_sound_service_passes_and_keeps_nothing_of_the_check(api):
    api.write("I keep bees.")
    result = doctor(api)
    assert result.exit_code == 0, result.output
    passed = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("ok")]
    assert passed == ["connect", "remember", "recall", "receipt", "export", "forget"]
    usage = api.get("usage")
    assert [usage[name]["used"] for name in ("stored", "writes", "searches")] == [1, 4, 1]
    assert not any(job["downloadUrl"] for job in api.get("jobs")["data"])


def test_a_wrong_key_or_a_token_stops_at_the_first_check(project):
    assert "reverie keys add" in failures(project, "--api-key", "wrong")["connect"]
    assert "project key" in failures(project.with_token(scope="user", user_id="ada"))["connect"]
    assert doctor(project, "--api-key", "wrong").stdout.count("skipped") == 5


def test_a_wrong_url(project):
    assert "no /v1" in failures(project, "--url", f"{project.host.url}/v1")["connect"]
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert (
            "is running"
            in failures(project, "--url", f"http://127.0.0.1:{not_listening.getsockname()[1]}")["connect"]
        )


def test_memory_switched_off(project):
    project.change_settings(enabled=False)
    found = failures(project)
    assert found.keys() == {"remember", "recall", "receipt"} and "Controls" in found["recall"]


def test_a_provider_that_refuses_its_key(project, model):
    model.always(fail(401, "Incorrect API key."), kind="extraction")
    found = failures(project, "--wait", "1")
    assert "REVERIE_MODEL" in found["remember"] and "recall" not in found
    assert project.get("usage")["stored"]["used"] == 0


def test_a_stuck_queue(project, model):
    gate = Gate()
    model.extracts("User lives in Porto.")
    model.script(hold(gate, '{"facts": []}'), kind="extraction")
    assert "dead-letter" in failures(project, "--wait", "0.2")["receipt"]
    gate.release()
