"""S3, Secrets Manager and the engine's settings."""

import hashlib
import json
import tracemalloc
import uuid
from io import BytesIO
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import boto3
import httpx
import pytest
from botocore.response import StreamingBody

from reverie import clock
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import Variable
from reverie.aws.files import PIECE_BYTES, S3Files
from reverie.errors import ProviderNotConfigured, Unavailable
from reverie.jobs.protocol import Task
from reverie.store.format import FORMAT_VERSION
from reverie.store.protocol import Key, Put
from tests.support.scripted_model import MODEL, ScriptedModel

MIB = 1024 * 1024


@pytest.fixture
def name(aws_host):
    chosen = f"{uuid.uuid4()}.jsonl"
    yield chosen
    aws_host.engine.files.delete(chosen)


def held(host, name):
    return {key: content for key, content in host.files().items() if name in key}


@pytest.mark.parametrize("sizes", [[], [3, 0, 5], [PIECE_BYTES], [3 * MIB, 1, 3 * MIB, 12 * MIB, 7]])
def test_parts_of_any_size_are_joined_in_the_order_given_and_only_once(aws_host, name, sizes):
    files, parts = aws_host.engine.files, {20 - at: bytes([at]) * size for at, size in enumerate(sizes)}
    for number, content in parts.items():
        files.put_part(name, number, b"an earlier try")
        files.put_part(name, number, content)
    for _ in range(2):
        files.join(name, iter(parts))
        [(key, content)] = held(aws_host, name).items()
        assert (key, hashlib.sha256(content).digest()) == (
            f"files/{name}",
            hashlib.sha256(b"".join(parts.values())).digest(),
        )


def test_a_missing_part_makes_no_file_and_leaves_no_upload_open(aws_host, name):
    aws_host.engine.files.put_part(name, 1, bytes(PIECE_BYTES))
    with pytest.raises(Unavailable):
        aws_host.engine.files.join(name, [1, 2])
    assert list(held(aws_host, name)) == [f"parts/{name}/1"]
    assert "Uploads" not in boto3.client("s3").list_multipart_uploads(
        Bucket=aws_host.variables[Variable.BUCKET]
    )
    aws_host.engine.files.delete(name)
    assert not held(aws_host, name)


def test_joining_holds_only_a_few_pieces_in_memory():
    class Sink(mock.MagicMock):
        def get_object(self, **_):
            return {"Body": StreamingBody(BytesIO(bytes(MIB)), MIB)}

        def upload_part(self, Body, **_):
            sizes.append(len(Body))
            return {"ETag": ""}

    sizes = []
    tracemalloc.start()
    try:
        S3Files(Sink(), "bucket").join("large", range(300))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sum(sizes) == 300 * MIB and min(sizes[:-1]) >= 5 * MIB
    assert peak < 5 * PIECE_BYTES


def test_a_link_needs_no_credential_and_lasts_15_minutes(aws_host, name, travel):
    files = aws_host.engine.files
    files.put_part(name, 0, b"{}\n")
    files.join(name, [0])
    url = files.url(name)
    assert httpx.get(url, trust_env=False).content == b"{}\n"
    travel(15 * clock.MINUTE)
    assert httpx.get(url, trust_env=False).status_code == 403


def test_a_link_is_signed_for_the_buckets_own_region():
    url = urlsplit(AwsEngine({"AWS_REGION": "eu-west-1", Variable.BUCKET: "exports"}).files.url("a.jsonl"))
    assert url.netloc == "exports.s3.eu-west-1.amazonaws.com"
    assert "/eu-west-1/s3/aws4_request" in parse_qs(url.query)["X-Amz-Credential"][0]


def test_a_missing_setting_or_resource_is_an_outage_that_names_it(aws_host):
    with pytest.raises(Unavailable, match="REVERIE_BUCKET"):
        _ = AwsEngine({}).files
    engine = AwsEngine({Variable.TASK_QUEUE_URL: aws_host.variables[Variable.TASK_QUEUE_URL] + "-gone"})
    with pytest.raises(Unavailable, match=r"The queue cannot be used \(.*Queue"):
        engine.queue.send(Task("writeback", "project", "scope", "id"))


def test_a_function_refuses_a_table_that_a_later_release_wrote(deployment):
    deployment.engine.store.write_each([Put(Key("system", "format"), number=FORMAT_VERSION + 1)])
    with pytest.raises(Unavailable, match="Upgrade"):
        _ = AwsEngine(deployment.variables).store


def test_the_operators_key_is_read_from_its_secret_when_first_needed(aws_host):
    def catalog(secret):
        env = {"REVERIE_MODEL": MODEL, "OPENAI_BASE_URL": provider.url, "REVERIE_EMBEDDING_MODELS": "small"}
        return AwsEngine(env | {Variable.MODEL_SECRET: secret}).catalog

    def stored(text):
        return boto3.client("secretsmanager").create_secret(Name=str(uuid.uuid4()), SecretString=text)["Name"]

    with ScriptedModel() as provider:
        catalog(stored(json.dumps({"OPENAI_API_KEY": "sk-kept\n"}))).embedder("small", {}.get).embed(["a"])
        assert [request.key for request in provider.requests] == ["sk-kept"]
        with pytest.raises(ProviderNotConfigured, match="must be JSON") as refusal:
            catalog(stored("sk-bare")).embedder("small", {}.get)
        assert "sk-bare" not in refusal.value.message
        missing = catalog("no-such-secret")
        assert missing.embedder("builtin", {}.get)
        with pytest.raises(Unavailable, match="REVERIE_MODEL_SECRET"):
            missing.embedder("small", {}.get)
