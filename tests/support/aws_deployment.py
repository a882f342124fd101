"""Deployments for the operator's commands: each has a table and indexes of its own, beside the AWS host's."""

import json
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from unittest import mock

import boto3
from botocore.stub import Stubber
from click.testing import CliRunner

from reverie.aws import deployment
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import VARIABLES_OUTPUT, IndexKind, Variable, stack_name
from reverie.cli import main
from reverie.index.opensearch.indexer import Indexer
from reverie.index.opensearch.search import OpenSearchIndex
from reverie.local.background import BufferedUses
from reverie.local.server import ready_app, serving_in_background
from reverie.store.dynamodb_scan import TableReader
from reverie.store.protocol import Row
from reverie.tenancy.project_store import project_partition
from tests.support.dynamodb import REGION, create_table
from tests.support.host import Host
from tests.support.opensearch import scratch_indexes


def reverie(*arguments, fails=False):
    """Runs the command in this process, where moto is. Gives its JSON, or else all that it printed."""
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


@contextmanager
def cloudformation_answering(stack=None, error=None):
    def client(*_, **__):
        stubber = Stubber(cloudformation)
        if error:
            stubber.add_client_error("describe_stacks", error)
        else:
            required = {"CreationTime": datetime.now(UTC), "StackStatus": "CREATE_IN_PROGRESS"}
            stubber.add_response(
                "describe_stacks", {"Stacks": [required | stack]}, {"StackName": stack["StackName"]}
            )
        stubbers.enter_context(stubber)
        return cloudformation

    cloudformation = boto3.client("cloudformation")
    with ExitStack() as stubbers, mock.patch.object(deployment, "new_client", client):
        yield


class Deployment(Host):
    """Nothing runs in the background. Its indexer works in `settle`, and whenever a command waits."""

    def __init__(self, engine, url, variables):
        super().__init__(engine, url)
        self.variables = variables

    def command(self, *arguments, **options):
        outputs = [{"OutputKey": VARIABLES_OUTPUT, "OutputValue": json.dumps(self.variables)}]
        with cloudformation_answering({"StackName": stack_name("prod"), "Outputs": outputs}):
            return reverie(*arguments, "--env", "prod", **options)

    def settle(self):
        self.engine.uses.flush()
        if self.engine.marks_unindexed:
            assert not self.engine.indexer.redrive(self.engine.store)

    def search_only_the_index(self):
        prefix = self.variables[Variable.INDEX_PREFIX]
        self.engine.index = OpenSearchIndex(self.engine.opensearch, prefix, most_table_rows=0)

    def puts(self):
        reader = TableReader(self.engine.dynamodb, self.variables[Variable.TABLE])
        return [put for page in reader.partitions_without("no such partition") for put in page]

    def rows(self, project_id):
        prefix = project_partition(project_id, "")
        return [
            Row(put.key, put.body, put.number) for put in self.puts() if put.key.partition.startswith(prefix)
        ]


@contextmanager
def deployed(aws_host, index=IndexKind.OPENSEARCH):
    with ExitStack() as stack:
        client, prefix = stack.enter_context(scratch_indexes(aws_host.variables[Variable.OPENSEARCH_URL]))
        variables = aws_host.variables | {
            Variable.TABLE: create_table(aws_host.engine.dynamodb),
            Variable.INDEX: index,
            Variable.INDEX_PREFIX: prefix,
            Variable.KEY_ID: boto3.client("kms").create_key()["KeyMetadata"]["Arn"],
        }
        engine = AwsEngine(variables | {"AWS_REGION": REGION})
        engine.indexer = Indexer(client, prefix, eager_refresh=True)
        engine.uses, engine.workflows = BufferedUses(engine.store), mock.Mock()
        host = Deployment(engine, stack.enter_context(serving_in_background(ready_app(engine))), variables)
        stack.enter_context(host.http)
        stack.enter_context(
            mock.patch("reverie.cli.index.time", mock.Mock(sleep=lambda _: host.between_looks()))
        )
        host.between_looks = host.settle
        yield host
