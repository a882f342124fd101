"""The synthesised template and the built layers on an emulator, used through its gateway."""

import json
import subprocess
from contextlib import suppress

import httpx
import pytest

from reverie.api.table import FUNCTIONS
from reverie.aws.environment import BACKGROUND_FUNCTIONS
from tests.support.host import eventually
from tests.support.ministack import free_port, is_listening
from tests.support.processes import run_json
from tests.support.scripted_model import OPERATOR_KEY, Gate, say
from tests.support.tour import Tour

# The first test waits for the layers to be built and the emulator installed.
pytestmark = pytest.mark.timeout(900)


def test_what_is_remembered_is_recalled(api, deployment):
    api.remember("I keep bees on my allotment.")
    assert "bees" in api.post("recall", userId="ada", query="Do I keep bees?")["context"]
    assert deployment.model.requests[-1].key == OPERATOR_KEY


def test_a_chat_is_written_back_through_the_queue(api):
    said = [{"role": "user", "content": "I play the oboe."}]
    reply = api.post("/v1/chat/completions", messages=said, memory={"userId": "ada"})
    receipt = api.wait(f"writes/{reply['memory']['write_request_id']}")
    assert (receipt["status"], receipt["written"]) == ("success", 1)
    assert "oboe" in api.found("Do I play the oboe?")[0]


def test_an_export_and_a_forget_run_on_the_state_machine(api, deployment):
    tour, workflows = Tour(api), deployment.emulator.client("stepfunctions")
    api.write("Ada has a blue bicycle.")
    assert "blue bicycle" in tour.download(userId="ada")
    tour.fill("ada")
    forgotten = tour.finish(api.forget())
    assert api.found("blue bicycle") == []
    machine = deployment.variables["REVERIE_STATE_MACHINE_ARN"]
    runs = workflows.list_executions(stateMachineArn=machine)["executions"]
    inputs = [workflows.describe_execution(executionArn=each["executionArn"])["input"] for each in runs]
    assert {"project": api.project_id, "job_id": forgotten["jobId"]} in map(json.loads, inputs)
    assert {"export", "forget"} <= {each["name"].partition("-")[0] for each in runs}
    assert "FAILED" not in {each["status"] for each in runs}


def test_the_doctor_finds_nothing_wrong(api, deployment):
    report = run_json("doctor", "--url", deployment.url, "--api-key", api.key)
    assert [each["status"] for each in report["checks"]] == ["ok"] * 6


def test_an_unknown_route_has_our_error_body(api):
    reply = api.send("GET", "/v9/nothing")
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")
    assert reply.headers["Access-Control-Allow-Origin"] == "*"


def test_every_route_works_with_only_its_own_layers_and_variables(api):
    Tour(api).everything()


def test_each_function_starts_cold_with_opensearch_and_tracing(cold):
    assert set(cold.of_every_function()) == {*FUNCTIONS, *BACKGROUND_FUNCTIONS}
    cold.traces.settimeout(0)
    traces = b""
    with suppress(BlockingIOError):
        while True:
            traces += cold.traces.recv(65_536)
    assert b"request_id" in traces
    assert b"bees" not in traces


def test_the_start_script_streams_a_word_before_the_model_has_finished(cold, deployment):
    port, gate = free_port(), Gate()
    deployment.model.script(say("Hello there", gate=gate))
    script = deployment.unpacked(deployment.assembly.archives("chat")[0]) / "run.sh"
    context = {"requestId": "first", "domainName": "memory.example.com", "stage": "dev"}
    headers = {"Authorization": f"Bearer {cold.key}", "x-amzn-request-context": json.dumps(context)}
    body = {"messages": [{"role": "user", "content": "Hi"}], "stream": True, "memory": {"userId": "ada"}}
    with (
        subprocess.Popen(
            ["sh", script], env=cold.environment("chat") | {"AWS_LWA_PORT": str(port)}
        ) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as adapter,
    ):
        try:
            eventually(lambda: is_listening(port) or server.poll() is not None)
            assert adapter.get("/").status_code == 200
            with adapter.stream("POST", "/v1/chat/completions", headers=headers, json=body) as reply:
                lines = reply.iter_lines()
                assert any("Hello" in line for line in lines)
                gate.release()
                assert "data: [DONE]" in list(lines)
        finally:
            server.kill()
