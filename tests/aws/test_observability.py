"""Logs, metrics and traces name requests, and hold nothing that a user wrote."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from unittest import mock

from reverie.aws.environment import METRICS_DIMENSION, METRICS_NAMESPACE
from reverie.errors import Unavailable
from tests.support.scripted_model import ScriptedModel

WORD = "quokka"


def lines_of(host, reply):
    return [
        line for line in map(json.loads, host.logs) if line.get("request_id") == reply.headers["X-Request-Id"]
    ]


def search_that_raises(host, error):
    api = host.new_project()
    api.write(f"Keeps a {WORD}")
    with mock.patch.object(type(host.engine.index), "search", side_effect=error):
        return api.send("POST", "search", json={"userId": "ada", "query": WORD})


def test_a_request_leaves_one_line_with_its_id_and_no_part_of_its_url(aws_host):
    reply = aws_host.new_project().send("GET", f"jobs/{WORD}", params={"userId": WORD})
    [line] = lines_of(aws_host, reply)
    assert (line["function"], line["route"], line["status"]) == (
        "writes_status",
        "GET /v1/memory/jobs/{jobId}",
        404,
    )
    assert WORD not in "".join(aws_host.logs)


def test_a_fault_is_logged_by_type_and_place_and_counted(aws_host):
    failure, served = lines_of(aws_host, search_that_raises(aws_host, KeyError(WORD.upper())))
    assert "KeyError" in failure["message"] and "recall.py" in failure["message"]
    assert served["status"] == 500
    assert WORD not in "".join(aws_host.logs).lower()
    [entry] = [line for line in map(json.loads, aws_host.logs) if "ServerErrors" in line]
    [described] = entry["_aws"]["CloudWatchMetrics"]
    assert (described["Namespace"], described["Dimensions"]) == (METRICS_NAMESPACE, [[METRICS_DIMENSION]])
    assert entry[METRICS_DIMENSION] == "Reverie-test"


def test_an_outage_is_logged_with_its_cause(aws_host):
    [line] = lines_of(aws_host, search_that_raises(aws_host, Unavailable("It refused (AccessDenied).")))
    assert (line["status"], line["reason"]) == (503, "It refused (AccessDenied).")


def test_a_stream_is_logged_and_its_writeback_queued_before_it_ends(aws_host):
    api = aws_host.new_project()
    chat = {
        "messages": [{"role": "user", "content": f"I keep a {WORD}."}],
        "stream": True,
        "memory": {"userId": "ada"},
    }
    with ScriptedModel() as provider, aws_host.paused():
        aws_host.configure(**provider.env)
        reply = api.send("POST", "/v1/chat/completions", json=chat)
        assert reply.text.endswith("[DONE]\n\n")
        assert [(line["function"], line["status"]) for line in lines_of(aws_host, reply)] == [("chat", 200)]
        assert len(aws_host.triggers.tasks.bodies()) == 1
        held = aws_host.dump()
    assert WORD.encode() in held["table"]
    assert WORD.encode() not in held["queues"] + held["logs"]


_TRACED = """
from types import SimpleNamespace
from reverie.aws.observability import observed

def work(event, context):
    if event["fails"]:
        raise ValueError(event["text"])
    return event["text"]

for fails in (False, True):
    try:
        observed("upkeep", work)({"fails": fails, "text": "quokka"}, SimpleNamespace(aws_request_id="id-1"))
    except Exception as error:
        import traceback
        print("".join(traceback.format_exception(error)))
"""


def test_a_trace_holds_the_request_id_but_no_reply_and_no_errors_message():
    with socket.socket(type=socket.SOCK_DGRAM) as daemon:
        daemon.bind(("127.0.0.1", 0))
        env = {
            "LAMBDA_TASK_ROOT": "/var/task",
            "AWS_XRAY_DAEMON_ADDRESS": f"127.0.0.1:{daemon.getsockname()[1]}",
            "_X_AMZN_TRACE_ID": "Root=1-5759e988-bd862e3fe1be46a994272793;Parent=53995c3f42cd8ad8;Sampled=1",
        }
        run = subprocess.run(
            [sys.executable, "-c", _TRACED], env=os.environ | env, capture_output=True, text=True, check=True
        )
        daemon.setblocking(False)
        segments = []
        with suppress(BlockingIOError):
            while True:
                segments.append(json.loads(daemon.recv(65536).splitlines()[1]))
    assert [(each["annotations"]["request_id"], "cause" in each) for each in segments] == [
        ("id-1", False),
        ("id-1", True),
    ]
    assert "InvocationFailed: ValueError" in run.stdout
    assert WORD not in json.dumps(segments) + run.stdout + run.stderr
