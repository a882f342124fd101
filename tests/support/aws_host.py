"""The AWS host: the real Lambda handlers on moto and a real OpenSearch, behind HTTP on loopback."""

import base64
import os
import threading
import uuid
from contextlib import ExitStack, contextmanager
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock
from urllib.parse import urlsplit

import boto3
from aws_lambda_powertools.event_handler import APIGatewayRestResolver
from botocore.client import BaseClient
from moto import mock_aws
from opensearchpy.helpers import scan
from starlette.responses import Response

from reverie import clock
from reverie.aws import observability
from reverie.aws.engine import function_engine
from reverie.aws.environment import IndexKind, Variable
from reverie.index.opensearch.documents import every_index
from reverie.index.opensearch.indexer import Indexer
from reverie.local.server import serving_in_background
from reverie.store.dynamodb_items import row_of
from reverie.tenancy.project_store import project_partition
from tests.support.aws_lambda import DOWNLOADS, Gateway, Lambdas
from tests.support.aws_triggers import SERVICES_LOCK, Triggers
from tests.support.dynamodb import REGION, Faults, create_table, make_moto_faithful
from tests.support.dynamodb_direct import DirectTable, table_named_by
from tests.support.host import Host
from tests.support.opensearch import scratch_indexes
from tests.support.opensearch_server import require_opensearch

_RESOURCE_FIELDS = ("QueueUrl", "stateMachineArn", "KeyId", "SecretId")
_IN_TRANSACTION = {
    "Put": "PutItem",
    "Delete": "DeleteItem",
    "Update": "UpdateItem",
    "ConditionCheck": "ConditionCheckItem",
}


class Call(NamedTuple):
    function: str
    service: str
    """As boto3 names it, or "opensearch"."""
    operation: str
    """A transaction is listed once for each kind of action in it, as IAM sees it. OpenSearch's method."""
    resource: str
    """A table or `table/index/name`, `bucket/key`, a queue's URL, an ARN, a key's id or OpenSearch's path."""


class AwsHost(Host):
    name = "aws"

    def __init__(self, url, account):
        super().__init__(function_engine(), url)
        self.variables = account.variables
        self.table = account.table
        self.triggers = account.triggers
        self.invoke = account.lambdas.invoke
        self.calls = account.calls
        """Each `Call` that a function has made since the test began."""
        self.logs = account.logs
        """Each line of log or metric since the test began."""
        self._account = account

    def reset(self):
        super().reset()
        # A task that is still failing would come again during another test.
        self.triggers.tasks.purge()
        self.calls.clear()
        self.logs.clear()

    def settle(self):
        self.triggers.settle()

    def paused(self):
        """Meanwhile no queue, stream, schedule or workflow calls a function, but `settle` works."""
        return self.triggers.paused()

    @contextmanager
    def faults(self, **options):
        """Gives the `Faults` of the table. Pause first if background work must not meet them."""
        with Faults(self.engine.dynamodb, **options) as faults:
            yield faults

    def rows(self, project_id):
        return list(map(row_of, self.table.items(project_partition(project_id, ""))))

    def dump(self):
        """All that each place holds, of every project, as bytes in which to look for a word."""
        queues = self.triggers.tasks, self.triggers.dead_letters, self.triggers.uses
        values = (value for item in self.table.items() for typed in item.values() for value in typed.values())
        places = {
            "table": values,
            "index": self._account.documents(),
            "queues": [body for queue in queues for body in queue.bodies()] + self._account.sent,
            "workflows": map(repr, self.executions()),
            "bucket": [part for pair in self.files().items() for part in pair],
            "logs": self.logs[:],
        }
        return {
            place: b"\n".join(part if isinstance(part, bytes) else part.encode() for part in parts)
            for place, parts in places.items()
        }

    def executions(self):
        """Each run of the state machine, newest first, with its `history`."""
        client, arn = self._account.step_functions, self.triggers.state_machine_arn
        runs = client.get_paginator("list_executions").paginate(stateMachineArn=arn).search("executions")
        return [
            run | {"history": client.get_execution_history(executionArn=run["executionArn"])["events"]}
            for run in runs
        ]

    def files(self):
        s3, bucket = self._account.s3, self.variables[Variable.BUCKET]
        keys = filter(
            None, s3.get_paginator("list_objects_v2").paginate(Bucket=bucket).search("Contents[].Key")
        )
        with SERVICES_LOCK:  # Or a running export could delete a part between the listing and the read.
            return {key: s3.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys}


class _Account:
    """The stack's resources, and a record of what its functions do."""

    def __init__(self, opensearch_url, opensearch, prefix):
        name = f"reverie-{uuid.uuid4().hex[:12]}"
        self.calls, self.logs, self.sent = [], [], []
        self.lambdas = Lambdas()
        self.triggers = Triggers(self.lambdas, name)
        self.table = DirectTable(create_table(boto3.client("dynamodb"), name), self.triggers.on_change)
        self.s3, self.step_functions = boto3.client("s3"), boto3.client("stepfunctions")
        self.s3.create_bucket(Bucket=name)
        self._opensearch = opensearch
        self.variables = {
            Variable.ENV: "test",
            Variable.TABLE: name,
            Variable.INDEX: IndexKind.OPENSEARCH,
            Variable.OPENSEARCH_URL: opensearch_url,
            Variable.INDEX_PREFIX: prefix,
            Variable.TASK_QUEUE_URL: self.triggers.tasks.url,
            Variable.USE_QUEUE_URL: self.triggers.uses.url,
            Variable.STATE_MACHINE_ARN: self.triggers.state_machine_arn,
            Variable.BUCKET: name,
            Variable.KEY_ID: boto3.client("kms").create_key()["KeyMetadata"]["Arn"],
        }

    def documents(self):
        """A document's terms are made from its row, so the row shows all that it says."""
        pattern = every_index(self.variables[Variable.INDEX_PREFIX])
        hits = (
            scan(self._opensearch, {"docvalue_fields": ["row"]}, index=pattern)
            if self._opensearch.indices.get_alias(index=pattern)
            else ()
        )
        return [base64.urlsafe_b64decode(hit["fields"]["row"][0] + "==") for hit in hits]

    def record(self, service, operation, resource):
        if invocation := observability.current.get():
            self.calls.append(Call(invocation.function, service, operation, resource))

    def aws_call(self, send, client, operation, request):
        if not client.meta.endpoint_url.endswith(".amazonaws.com"):
            return send(client, operation, request)  # Another test's emulator.
        service = client.meta.service_model.service_name
        kinds = {_IN_TRANSACTION[kind] for entry in request.get("TransactItems", ()) for kind in entry}
        for each in kinds or [operation]:
            self.record(service, each, _resource(service, request))
        if operation in DirectTable.OPERATIONS and table_named_by(request) == self.table.name:
            return self.table.call(client, operation, request)
        if operation == "SendMessage":
            self.sent.append(request["MessageBody"])
        with SERVICES_LOCK:
            return send(client, operation, request)

    def opensearch_call(self, send, method, path, *args, **options):
        self.record("opensearch", method, path)
        return send(method, path, *args, **options)

    def link(self, sign, url, name):
        """Whoever follows a link acts with the rights of the function that signed it."""
        signed = urlsplit(sign(name))
        self.record("s3", "GetObject", self.variables[Variable.BUCKET] + signed.path)
        return f"{url}{DOWNLOADS}{signed.path}?{signed.query}&signed={clock.now()}"

    def download(self, key, query):
        if "X-Amz-Signature" not in query or clock.now() >= int(query["signed"]) + 1000 * int(
            query["X-Amz-Expires"]
        ):
            return Response(status_code=403)
        headers = {
            name.removeprefix("response-"): value for name, value in query.items() if "response-" in name
        }
        try:
            found = self.s3.get_object(Bucket=self.variables[Variable.BUCKET], Key=key)
            return Response(found["Body"].read(), headers=headers)
        except self.s3.exceptions.NoSuchKey:
            return Response(status_code=404)


def _resource(service, request):
    if service == "dynamodb":
        return "/index/".join(filter(None, [table_named_by(request), request.get("IndexName")]))
    if service == "s3":
        return "/".join(filter(None, [request.get("Bucket"), request.get("Key")]))
    return next((request[field] for field in _RESOURCE_FIELDS if field in request), "")


def _keep_events_apart(patch):
    """Powertools keeps the event on a class, which is safe only with one call at a time in a process."""
    events, convert = threading.local(), APIGatewayRestResolver._to_proxy_event

    def to_proxy_event(resolver, event):
        events.current = convert(resolver, event)
        return events.current

    patch(APIGatewayRestResolver, "_to_proxy_event", to_proxy_event)
    patch(APIGatewayRestResolver, "current_event", property(lambda _: events.current), create=True)


@contextmanager
def running(_folder=None):
    opensearch_url = require_opensearch()
    make_moto_faithful()
    with ExitStack() as stack:

        def patch(*target, **options):
            stack.enter_context(mock.patch.object(*target, **options))

        stack.enter_context(mock_aws(config={"stepfunctions": {"execute_state_machine": True}}))
        opensearch, prefix = stack.enter_context(scratch_indexes(opensearch_url))
        account = _Account(opensearch_url, opensearch, prefix)
        function_engine.cache_clear()
        stack.callback(function_engine.cache_clear)
        with mock.patch.dict(os.environ, account.variables, AWS_REGION=REGION):
            engine = function_engine()
        engine.indexer = Indexer(engine.opensearch, prefix, eager_refresh=True)

        send, transport = BaseClient._make_api_call, engine.opensearch.transport
        patch(BaseClient, "_make_api_call", lambda *call: account.aws_call(send, *call))
        patch(transport, "perform_request", partial(account.opensearch_call, transport.perform_request))
        patch(observability.logger.registered_handler, "stream", SimpleNamespace(write=account.logs.append))
        stack.enter_context(
            mock.patch("aws_lambda_powertools.metrics.base.print", account.logs.append, create=True)
        )
        _keep_events_apart(patch)

        stack.enter_context(account.triggers.running(account.table))
        url = stack.enter_context(serving_in_background(Gateway(account.lambdas, account.download)))
        patch(engine.files, "url", partial(account.link, engine.files.url, url))
        host = AwsHost(url, account)
        with host.http:
            yield host
