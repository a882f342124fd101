"""Emulators do not enforce IAM. So each function's calls are recorded, and held against its policy."""

import json
from fnmatch import fnmatchcase
from typing import NamedTuple
from unittest import mock

import pytest

from reverie import clock
from reverie.api.table import all_routes
from reverie.aws.environment import DEFAULT_INDEX_PREFIX, EXPUNGE_INPUT, Variable
from reverie.errors import Unavailable
from reverie.scope import commit
from tests.support.assembly import SECRET, listed, spelt
from tests.support.scripted_model import ScriptedModel, fail
from tests.support.tour import ADA, EMBEDDER, Tour

# Lambda uses these on the function's behalf, to log, trace and poll.
PLATFORM_ACTIONS = {
    *("logs:CreateLogStream", "logs:PutLogEvents", "xray:PutTraceSegments", "xray:PutTelemetryRecords"),
    *("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:GetQueueUrl"),
    *("dynamodb:ListStreams", "dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"),
}
ACTIONS_FOR_FAILURES = {"s3:AbortMultipartUpload"}
IAM_PREFIXES = {"stepfunctions": "states", "opensearch": "es"}
IAM_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket", "DeleteObjects": "DeleteObject"}
RESOURCE_VARIABLES = {
    "dynamodb": [Variable.TABLE],
    "s3": [Variable.BUCKET],
    "sqs": [Variable.TASK_QUEUE_URL, Variable.USE_QUEUE_URL],
    "stepfunctions": [Variable.STATE_MACHINE_ARN],
    "kms": [Variable.KEY_ID],
}


class Use(NamedTuple):
    function: str
    action: str
    variable: str
    """The one that names the resource."""
    within: str
    """An index, an object's key or a path."""


@pytest.fixture(scope="module")
def recording(running_hosts):
    host = running_hosts("aws")
    host.reset()
    # As in a new deployment, the indexer must make the indexes, whichever tests ran before.
    with host.paused():
        host.engine.indexer.drop()
    with ScriptedModel() as model:
        host.configure(**model.env, REVERIE_EMBEDDING_MODELS=EMBEDDER)
        Tour(host.new_project(), host.settle).everything()
        recover_from_failures(host, model)
        finish_cut_commits(host.new_project())
    lines = [json.loads(line) for line in host.logs if "Request served" in line]
    yield {as_use(call, host.variables) for call in host.calls}, {line.get("route") for line in lines}
    host.reset()


@pytest.fixture
def uses(recording):
    return recording[0]


def recover_from_failures(host, model):
    """A task that fails and is given up, a job that stalls, and the daily purge."""
    api = host.new_project()
    api.write("Ada keeps bees.")
    host.settle()
    with host.paused():
        model.always(fail(503), kind="extraction")
        api.remember("I play the oboe.", **{"async": True})
        host.triggers.tasks.drain()
        [body] = host.triggers.tasks.bodies()
        record = {"messageId": "1", "body": body, "attributes": {"MessageGroupId": "ada"}}
        host.invoke("dead_letters", {"Records": [record]})
        job = api.post("exports", **ADA)
        with mock.patch.object(clock, "now", return_value=clock.now() + 5 * clock.MINUTE):
            host.invoke("upkeep", {})
    api.wait(f"jobs/{job['jobId']}")
    host.invoke("indexer", EXPUNGE_INPUT)


def finish_cut_commits(api):
    """Even a function that only reads must finish a large commit which was decided and then cut short."""
    with api.host.paused():
        for path in ("list", "entities"):
            facts = [{"content": f"Box {number} is in {path}."} for number in range(50)]
            with mock.patch.object(commit, "_apply_stages", side_effect=Unavailable("cut short")):
                api.send("POST", "write/batch", json={"memories": facts, **ADA})
            api.get(path, **ADA)


def as_use(call, variables):
    prefix = IAM_PREFIXES.get(call.service, call.service)
    if call.service == "opensearch":
        path = call.resource.replace(variables[Variable.INDEX_PREFIX], DEFAULT_INDEX_PREFIX)
        return Use(call.function, f"es:ESHttp{call.operation.title()}", Variable.OPENSEARCH_URL, path)
    [variable] = [
        each for each in RESOURCE_VARIABLES[call.service] if call.resource.startswith(variables[each])
    ]
    within = (
        "/parts/" if call.operation == "DeleteObjects" else call.resource.removeprefix(variables[variable])
    )
    return Use(call.function, f"{prefix}:{IAM_ACTIONS.get(call.operation, call.operation)}", variable, within)


def permits(stack, statement, use):
    named = stack.variables(use.function).get(use.variable, "").removeprefix("https://")
    return use.action in listed(statement["Action"]) and any(
        fnmatchcase(named + use.within, spelt(pattern)) for pattern in listed(statement["Resource"])
    )


def own_statements(stack):
    """Those that the function's code uses. The statement of a queue's trigger is left out whole."""
    return [
        (function, statement)
        for function in stack.functions
        for statement in stack.statements(function)
        if PLATFORM_ACTIONS.isdisjoint(listed(statement["Action"]))
    ]


def test_the_tour_takes_every_route(recording):
    assert {f"{route.method} {route.path}" for route in all_routes()} - recording[1] == set()


def test_every_function_but_the_console_is_seen_at_work(prod, uses):
    assert {use.function for use in uses} == set(prod.functions) - {"console"}


def test_every_call_is_allowed(stack, uses):
    has_index = "indexer" in stack.functions
    made = [use for use in uses if has_index or (use.function != "indexer" and use.action[:3] != "es:")]
    refused = {
        use._replace(within=use.within[:30])
        for use in made
        if not any(permits(stack, each, use) for each in stack.statements(use.function))
    }
    assert refused == set()


def test_every_statement_is_used_by_its_function(prod, uses):
    unused = {
        (function, listed(statement["Action"])[0], spelt(listed(statement["Resource"])[0]))
        for function, statement in own_statements(prod)
        if not any(use.function == function and permits(prod, statement, use) for use in uses)
    }
    assert unused == set()


def test_every_action_is_used(prod, uses):
    granted = {action for _, statement in own_statements(prod) for action in listed(statement["Action"])}
    assert granted - ACTIONS_FOR_FAILURES == {use.action for use in uses}


def test_a_function_is_told_of_just_the_resources_that_it_uses(prod, uses):
    naming = {use.variable for use in uses} - {Variable.TABLE}
    given = {
        (function, name) for function in prod.functions for name in naming & set(prod.variables(function))
    }
    assert given == {(use.function, use.variable) for use in uses if use.variable in naming}


def test_no_action_is_a_wildcard_and_only_those_that_take_no_resource_have_any(stack):
    statements = [each for function in stack.functions for each in stack.statements(function)]
    assert not [each for each in statements if "*" in str(each["Action"])]
    assert {
        action for each in statements if each["Resource"] == "*" for action in listed(each["Action"])
    } <= {
        *("xray:PutTraceSegments", "xray:PutTelemetryRecords"),
        *("dynamodb:ListStreams", "bedrock:CallWithBearerToken"),
    }


def test_bedrock_and_the_secret_are_open_only_to_functions_that_call_models(stacks, prod):
    def allowed(stack, action):
        return {name for name, statement in own_statements(stack) if action in listed(statement["Action"])}

    everything = stacks["everything"]
    callers = {name for name in everything.functions if Variable.MODEL_DIR in everything.variables(name)}
    for action in ("bedrock:CallWithBearerToken", "bedrock:InvokeModel", "secretsmanager:GetSecretValue"):
        assert (allowed(everything, action), allowed(prod, action)) == (callers, set())
    assert {everything.variables(name)[Variable.MODEL_SECRET] for name in callers} == {SECRET}
