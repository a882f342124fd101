"""What only the Lambda side of a request can get wrong."""

import base64
import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import httpx
import pytest

from reverie.api.dispatch import MAX_BODY_BYTES
from reverie.api.routing import Response
from reverie.api.table import FUNCTIONS
from reverie.aws import gateway
from reverie.aws.environment import BACKGROUND_FUNCTIONS, STREAMING_FUNCTIONS
from tests.support.aws_lambda import FUNCTIONS_FOLDER, PAYLOAD_BYTES, proxy_event
from tests.support.host import eventually


@pytest.fixture
def serve(aws_host):
    """Gives the route and the request that `dispatch` was handed, and the function's reply."""

    def call(function, event, response=None):
        with mock.patch.object(gateway, "dispatch", return_value=response or Response()) as dispatch:
            reply = aws_host.invoke(function, event)
        _, route, request, request_id = dispatch.call_args.args
        assert request_id == event["requestContext"]["requestId"]
        return route, request, reply

    return call


def test_each_function_has_a_folder_and_each_folder_a_function():
    assert {path.parent.name for path in FUNCTIONS_FOLDER.glob("*/handler.py")} == {
        *FUNCTIONS,
        *BACKGROUND_FUNCTIONS,
    }
    assert {path.parent.name for path in FUNCTIONS_FOLDER.glob("*/run.sh")} == set(STREAMING_FUNCTIONS)


@pytest.mark.parametrize("prefix", ["", "/api"])
@pytest.mark.parametrize("slash", ["", "/"])
def test_a_route_answers_under_both_prefixes_with_or_without_a_slash(serve, prefix, slash):
    route, request, _ = serve("memories", proxy_event("GET", f"{prefix}/v1/memory/list{slash}"))
    assert route.path == request.path == "/v1/memory/list"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("a%2Fb", "a/b"), ("50%2525", "50%25"), ("%E6%9D%8E%20%22x%22%23%3F", '李 "x"#?'), ("a+b@c`", "a+b@c`")],
)
def test_an_id_in_a_path_is_decoded_once(serve, typed, meant):
    _, request, _ = serve("writes_status", proxy_event("GET", f"/v1/memory/jobs/{typed}"))
    assert request.path_params == {"jobId": meant}


@pytest.mark.parametrize(("method", "path"), [("GET", "/openapiXjson"), ("PUT", "/docs"), ("GET", "/")])
def test_an_unknown_route_gets_our_error_body(aws_host, method, path):
    reply = aws_host.invoke("console", proxy_event(method, path))
    assert (reply["statusCode"], json.loads(reply["body"])["error"]["code"]) == (404, "not_found")
    assert reply["multiValueHeaders"]["Access-Control-Allow-Origin"] == ["*"]


def test_headers_lose_their_case_and_a_body_arrives_as_text_or_base64(serve):
    event = proxy_event("POST", "/v1/memory/forget", headers={"CENCORI_API_KEY": "k"}, body=b"\xff\xfe")
    assert serve("forget", event)[1].headers == {"cencori_api_key": "k"}
    assert serve("forget", event)[1].body == b"\xff\xfe"
    assert serve("forget", event | {"body": "é", "isBase64Encoded": False})[1].body == "é".encode()


@pytest.mark.parametrize(
    ("domain", "base_url"),
    [
        ("a1.execute-api.eu-west-1.amazonaws.com", "https://a1.execute-api.eu-west-1.amazonaws.com/prod"),
        ("memory.example.com", "https://memory.example.com"),
    ],
)
def test_the_base_url_has_the_stage_only_on_the_gateways_own_domain(serve, domain, base_url):
    assert serve("admin", proxy_event("GET", "/health", domain=domain, stage="prod"))[1].base_url == base_url


def test_the_largest_body_fits_an_event():
    assert len(json.dumps(proxy_event("POST", "/", body=bytes(MAX_BODY_BYTES)))) < PAYLOAD_BYTES - 100_000


@pytest.mark.parametrize(
    ("unit", "count", "status"),
    [(b"a", 6_200_000, 200), (b"a", 6_300_000, 413), (b'"', 3_200_000, 413), (b"\xff", 4_800_000, 413)],
)
def test_a_reply_that_lambda_would_refuse_becomes_an_error_that_says_so(serve, unit, count, status):
    reply = serve("admin", proxy_event("GET", "/health"), Response(body=unit * count))[2]
    assert reply["statusCode"] == status
    assert status == 200 or "6 MB" in json.loads(reply["body"])["message"]


def test_a_reply_that_is_not_text_goes_as_base64(serve):
    reply = serve("admin", proxy_event("GET", "/health"), Response(body=iter([b"\xff", b"\x00"])))[2]
    assert reply["isBase64Encoded"] and base64.b64decode(reply["body"]) == b"\xff\x00"


def test_a_light_function_imports_no_heavy_library():
    script = (
        "import runpy, sys\n"
        "for name in ('writes_status', 'admin', 'upkeep', 'reinforce'):\n"
        f"    runpy.run_path(f'{FUNCTIONS_FOLDER}/{{name}}/handler.py')\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()).isdisjoint({"numpy", "onnxruntime", "openai", "opensearchpy", "aws_xray_sdk"})


def test_the_start_script_serves_as_the_adapter_expects():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = os.environ | {
        "AWS_LWA_PORT": str(port),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    context = proxy_event("POST", "/")["requestContext"]

    def is_ready():
        with suppress(httpx.ConnectError):
            return http.get("/").is_success
        assert server.poll() is None
        return False

    with (
        subprocess.Popen([FUNCTIONS_FOLDER / "chat" / "run.sh"], env=env, stdout=subprocess.PIPE) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        try:
            eventually(is_ready)
            reply = http.post("/v1/chat/completions", headers={"x-amzn-request-context": json.dumps(context)})
        finally:
            server.kill()
        lines = list(map(json.loads, server.stdout))
    assert (reply.status_code, reply.headers["X-Request-Id"]) == (401, context["requestId"])
    assert [line["request_id"] for line in lines if "status" in line] == [context["requestId"]]
    assert [line["ColdStarts"] for line in lines if "_aws" in line] == [[1]]
