"""Each function's first call, in a new process with only its own layers, on the emulator and OpenSearch."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from infra.packaging.layers import MODEL_FOLDER
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import REDRIVE_INPUT, STREAMING_FUNCTIONS, IndexKind, Variable
from reverie.jobs.protocol import Task
from reverie.store.dynamodb import dynamodb_client
from reverie.tenancy.projects import create_project
from tests.support.aws_lambda import proxy_event
from tests.support.ministack import BARE_PYTHON, REGION
from tests.support.opensearch import scratch_indexes

_SAMPLED = "Root=1-67000000-0123456789abcdef01234567;Parent=0123456789abcdef;Sampled=1"
_ADA = {"userId": "ada"}


class FirstCall(NamedTuple):
    reply: Any
    import_seconds: float
    call_seconds: float
    cpu_seconds: float
    """Of both."""


class ColdFunctions:
    def __init__(self, deployment, variables, traces):
        self._deployment = deployment
        self._variables = variables
        self.traces = traces
        """The socket that stands in for X-Ray's daemon."""
        engine = AwsEngine(deployment.variables)
        engine.dynamodb = dynamodb_client(region_name=REGION, endpoint_url=deployment.emulator.url)
        project, self.key = create_project(engine.store, "cold", "acme")
        self._project = project.id

    def environment(self, function):
        """As on Lambda, where a quiet deployment traces nearly every request."""
        deployment = self._deployment
        # A trial has no indexer. It has the layers of `dead_letters`.
        like = "dead_letters" if function == "indexer" else function
        layers = [deployment.unpacked(each) for each in deployment.assembly.archives(like)[1:]]
        code = Path(__file__).parents[2] / "functions" / function
        return self._variables | {
            "PATH": f"{BARE_PYTHON.parent}{os.pathsep}{os.defpath}",
            "PYTHONPATH": os.pathsep.join([str(code), *(str(each / "python") for each in layers)]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "LAMBDA_TASK_ROOT": str(code),
            "LAMBDA_RUNTIME_DIR": str(code),
            "AWS_LAMBDA_INITIALIZATION_TYPE": "on-demand",
            "_X_AMZN_TRACE_ID": _SAMPLED,
            Variable.MODEL_DIR: str(layers[-2] / MODEL_FOLDER),
        }

    def call(self, function, event):
        streams = ["--streams"] if function in STREAMING_FUNCTIONS else []
        command = [BARE_PYTHON, "-P", Path(__file__).with_name("first_call.py"), *streams]
        result = subprocess.run(
            command, input=json.dumps(event), env=self.environment(function), capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        # A recall that fails open, or falls back to the table, says so only here.
        assert '"level":"WARNING"' not in result.stdout and '"level":"ERROR"' not in result.stdout, (
            result.stdout
        )
        report = json.loads(result.stdout.splitlines()[-1])
        (start, cpu_start), (loaded, _), (end, cpu_end) = report["clocks"]
        return FirstCall(report["reply"], loaded - start, end - loaded, cpu_end - cpu_start)

    def of_every_function(self):
        """One typical call of each, by name. Later ones use what earlier ones made."""
        calls = {}

        def request(function, method, path, query="", /, **fields):
            body = json.dumps(fields).encode() if method == "POST" else b""
            headers = {"Authorization": f"Bearer {self.key}"}
            called = self.call(function, proxy_event(method, path, headers=headers, query=query, body=body))
            assert called.reply["statusCode"] < 300, called.reply
            calls.setdefault(function, called)
            return called.reply["body"].startswith("{") and json.loads(called.reply["body"])

        def invoke(function, event):
            calls[function] = self.call(function, event)

        said = [{"role": "user", "content": "Do I keep bees?"}]
        request("remember", "POST", "/v1/memory/remember", user="I keep bees on my allotment.", **_ADA)
        invoke("indexer", REDRIVE_INPUT)
        recalled = request("recall", "POST", "/v1/memory/recall", query="Do I keep bees?", **_ADA)
        assert "bees" in recalled["context"]
        chat = request("chat", "POST", "/v1/chat/completions", messages=said, memory=_ADA)
        receipt = chat["memory"]["write_request_id"]
        request("writes_status", "GET", f"/v1/memory/writes/{receipt}")
        task = msgspec.json.encode(Task("writeback", self._project, "ada", receipt)).decode()
        delivery = {"Records": [{"messageId": "1", "body": task, "attributes": {"MessageGroupId": "ada"}}]}
        invoke("writeback", delivery)
        request("memories", "GET", "/v1/memory/list", "userId=ada")
        request("graph", "GET", "/v1/memory/entities", "userId=ada")
        request("mem0", "POST", "/v3/memories/search/", query="bees", filters={"user_id": "ada"})
        smith = request("smiths", "POST", "/v1/smiths")["id"]
        request("runs", "POST", f"/v1/smiths/{smith}/runs", input=said)
        job = request("export", "POST", "/v1/memory/exports", **_ADA)["jobId"]
        invoke("workflow_step", {"project": self._project, "job_id": job})
        request("forget", "POST", "/v1/memory/forget", **_ADA)
        request("admin", "GET", "/v1/memory/settings")
        request("console", "GET", "/console")
        invoke("reinforce", {"Records": []})
        invoke("dead_letters", {"Records": []})
        invoke("upkeep", {})
        return calls


@contextmanager
def cold_functions(deployment, opensearch_url):
    with scratch_indexes(opensearch_url) as (_, prefix), socket.socket(type=socket.SOCK_DGRAM) as traces:
        traces.bind(("127.0.0.1", 0))
        variables = {
            Variable.INDEX: IndexKind.OPENSEARCH,
            Variable.OPENSEARCH_URL: opensearch_url,
            Variable.INDEX_PREFIX: prefix,
            "OPENAI_BASE_URL": deployment.model.url,
            "AWS_XRAY_DAEMON_ADDRESS": f"127.0.0.1:{traces.getsockname()[1]}",
        }
        yield ColdFunctions(deployment, deployment.emulator.env | deployment.variables | variables, traces)
