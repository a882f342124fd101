"""The queues. Each keeps one scope's messages in order, and they hold ids, never text."""

from collections.abc import Mapping

from aws_cdk import Duration
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from infra.function_specs import FunctionSpec
from infra.nag import accept
from reverie.jobs.protocol import RETRY_PAUSES


class Queues(Construct):
    def __init__(self, scope: Construct, specs: Mapping[str, FunctionSpec]) -> None:
        super().__init__(scope, "Queues")
        self.dead_letters = self._fifo("DeadLetters", specs["dead_letters"], Duration.days(14))
        self.tasks = self._fifo(
            "Tasks",
            specs["writeback"],
            Duration.days(4),
            sqs.DeadLetterQueue(queue=self.dead_letters, max_receive_count=len(RETRY_PAUSES) + 1),
        )
        self.uses = self._fifo("Uses", specs["reinforce"], Duration.hours(1))
        accept(self.uses, "SQS3", because="A recall that cannot be counted within an hour is dropped.")

    def _fifo(
        self, name: str, reader: FunctionSpec, kept: Duration, dead_letters: sqs.DeadLetterQueue | None = None
    ) -> sqs.Queue:
        return sqs.Queue(
            self,
            name,
            fifo=True,
            deduplication_scope=sqs.DeduplicationScope.MESSAGE_GROUP,
            fifo_throughput_limit=sqs.FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
            # Lambda holds a batch while it is throttled, and asks for six time-outs to cover that.
            visibility_timeout=Duration.seconds(6 * reader.seconds),
            retention_period=kept,
            dead_letter_queue=dead_letters,
            encryption=sqs.QueueEncryption.SQS_MANAGED,
            enforce_ssl=True,
        )
