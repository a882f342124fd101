"""What starts the background functions: the queues, the table's stream and the schedules."""

from collections.abc import Mapping

from aws_cdk import Duration
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_event_sources as sources
from constructs import Construct

from infra.queues import Queues
from infra.settings import Settings
from reverie.aws.environment import EXPUNGE_INPUT, REDRIVE_INPUT
from reverie.scope.keys import UNINDEXED
from reverie.store.dynamodb_items import SORT_KEY


class Triggers(Construct):
    def __init__(
        self,
        scope: Construct,
        settings: Settings,
        functions: Mapping[str, lambda_.Function],
        table: dynamodb.Table,
        queues: Queues,
    ) -> None:
        super().__init__(scope, "Triggers")
        # A task waits on a model, so in a batch one user's would hold up another's.
        for name, queue, batch_size in (
            ("writeback", queues.tasks, 1),
            ("dead_letters", queues.dead_letters, 10),
            ("reinforce", queues.uses, 10),
        ):
            source = sources.SqsEventSource(
                queue,
                batch_size=batch_size,
                report_batch_item_failures=True,
                max_concurrency=settings.background_concurrency,
            )
            functions[name].add_event_source(source)

        every_minute = events.Schedule.rate(Duration.minutes(1))
        self._schedule("Upkeep", every_minute, functions["upkeep"], {"action": "upkeep"})
        if indexer := functions.get("indexer"):
            indexer.add_event_source(_markers(table))
            self._schedule("Redrive", every_minute, indexer, REDRIVE_INPUT)
            self._schedule("Expunge", events.Schedule.cron(minute="17", hour="3"), indexer, EXPUNGE_INPUT)

    def _schedule(
        self, name: str, when: events.Schedule, function: lambda_.Function, payload: Mapping[str, str]
    ) -> None:
        target = targets.LambdaFunction(function, event=events.RuleTargetInput.from_object(payload))
        events.Rule(self, name, schedule=when, targets=[target])


def _markers(table: dynamodb.Table) -> sources.DynamoEventSource:
    """A batch that fails is soon dropped, so that it blocks no other. The redrive finds its markers."""
    written_markers = {
        "eventName": ["INSERT", "MODIFY"],
        "dynamodb": {"Keys": {SORT_KEY: {"S": [{"prefix": UNINDEXED}]}}},
    }
    return sources.DynamoEventSource(
        table,
        starting_position=lambda_.StartingPosition.TRIM_HORIZON,
        filters=[lambda_.FilterCriteria.filter(written_markers)],
        batch_size=500,
        retry_attempts=2,
        max_record_age=Duration.minutes(10),
    )
