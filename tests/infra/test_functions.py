"""Each function's package, settings and triggers, against Lambda's limits."""

import json
import zipfile
from functools import cache

import pytest
from botocore.loaders import Loader
from botocore.regions import EndpointResolver
from botocore.session import Session

from infra.function_specs import GATEWAY_SECONDS
from infra.packaging.layers import AWS_SERVICES
from reverie.api.table import FUNCTIONS
from reverie.aws.environment import BACKGROUND_FUNCTIONS, STREAMING_FUNCTIONS, Variable
from reverie.jobs.protocol import RETRY_PAUSES
from tests.support.assembly import logical_id

MEBIBYTE = 2**20
WEB_ADAPTER_BYTES = 10 * MEBIBYTE
"""An allowance for the layer that AWS publishes."""


@cache
def members(archive):
    with zipfile.ZipFile(archive) as files:
        return {member.filename: member for member in files.infolist()}


def test_each_function_is_deployed_and_a_trial_has_no_indexer(prod, stacks):
    assert set(prod.functions) == {*FUNCTIONS, *BACKGROUND_FUNCTIONS}
    assert set(prod.functions) - set(stacks["trial"].functions) == {"indexer"}


def test_packages_fit_lambda(prod):
    for name, function in prod.functions.items():
        unzipped = sum(
            each.file_size for archive in prod.archives(name) for each in members(archive).values()
        )
        assert unzipped + WEB_ADAPTER_BYTES < 250 * MEBIBYTE, name
        assert len(function["Layers"]) <= 5
        assert function["MemorySize"] <= 3008, "a new account allows no more"


def test_no_layer_hides_a_file_of_another_and_all_can_be_read(prod):
    files = [each for archive in prod.archives("recall")[1:] for each in members(archive).values()]
    assert len({each.filename for each in files}) == len(files)
    assert all(each.external_attr >> 16 & 0o004 for each in files)


@pytest.mark.parametrize("region", ["us-east-1", "eu-west-2", "us-gov-west-1", "cn-north-1"])
def test_the_trimmed_botocore_finds_each_service_where_the_whole_one_does(prod, region):
    with zipfile.ZipFile(prod.archives("writes_status")[1]) as layer:
        trimmed = EndpointResolver(json.loads(layer.read("python/botocore/data/endpoints.json")))
    whole = EndpointResolver(Loader().load_data("endpoints"))
    for service in AWS_SERVICES:
        prefix = Session().get_service_model(service).endpoint_prefix
        assert (
            trimmed.construct_endpoint(prefix, region) == whole.construct_endpoint(prefix, region) is not None
        )


def test_a_streaming_function_starts_its_script_behind_the_adapter(prod):
    for name, function in prod.functions.items():
        code, streams = members(prod.archives(name)[0]), name in STREAMING_FUNCTIONS
        assert function["Handler"] == ("run.sh" if streams else "handler.handler")
        assert ("LambdaAdapterLayerX86" in str(function["Layers"])) == streams
        assert function["Architectures"] == ["x86_64"]
        if streams:
            assert code["run.sh"].external_attr >> 16 & 0o001
            assert prod.variables(name)["AWS_LWA_INVOKE_MODE"] == "response_stream"


def test_variables_are_complete_and_fit(stack):
    longest_reference = "x" * 150
    for name in stack.functions:
        variables = stack.variables(name)
        assert {Variable.ENV, Variable.TABLE, Variable.INDEX} <= set(variables)
        assert "AWS_REGION" not in variables, "Lambda reserves it"
        sized = {key: longest_reference if "<" in value else value for key, value in variables.items()}
        assert len(json.dumps(sized)) < 4096


def test_a_buffered_function_ends_when_the_gateway_stops_waiting(prod):
    assert {prod.functions[name]["Timeout"] for name in set(FUNCTIONS) - set(STREAMING_FUNCTIONS)} == {
        GATEWAY_SECONDS
    }
    assert max(each["Timeout"] for each in prod.functions.values()) <= 900


def test_a_queue_hides_a_message_for_six_time_outs_of_its_reader(stack):
    queues, readers = stack.resources("SQS::Queue"), {}
    for trigger in stack.resources("Lambda::EventSourceMapping").values():
        if queue := queues.get(logical_id(trigger["EventSourceArn"])):
            reader = stack.referred(trigger["FunctionName"])
            assert queue["FifoQueue"] and trigger["BatchSize"] <= 10
            assert queue["VisibilityTimeout"] >= 6 * reader["Timeout"]
            assert trigger["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
            readers[reader["FunctionName"].rpartition("-")[2]] = queue
    assert set(readers) == {"writeback", "dead_letters", "reinforce"}
    redrive = readers["writeback"]["RedrivePolicy"]
    assert stack.referred(redrive["deadLetterTargetArn"]) == readers["dead_letters"]
    assert redrive["maxReceiveCount"] == len(RETRY_PAUSES) + 1


def test_the_stream_carries_only_keys(prod):
    assert prod.only("DynamoDB::Table")["StreamSpecification"] == {"StreamViewType": "KEYS_ONLY"}


def test_every_function_is_traced_and_its_logs_expire(prod):
    for function in prod.functions.values():
        assert function["TracingConfig"] == {"Mode": "Active"}
        assert prod.referred(function["LoggingConfig"]["LogGroup"])["RetentionInDays"] == 30
