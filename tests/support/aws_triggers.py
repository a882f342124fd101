"""What calls the background functions on AWS: queues, the table's stream, schedules and the state machine."""

import io
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace
from unittest import mock

import boto3
from moto.core import DEFAULT_ACCOUNT_ID
from moto.sqs.models import sqs_backends

from infra.workflow_definition import workflow_definition
from reverie import clock
from reverie.aws.environment import REDRIVE_INPUT
from reverie.aws.observability import InvocationFailed
from reverie.jobs.protocol import RETRY_PAUSES
from reverie.scope.commit import INDEX_LANE
from reverie.scope.keys import UNINDEXED
from reverie.store.dynamodb_items import key_of
from tests.support.dynamodb import REGION

SERVICES_LOCK = threading.RLock()
"""moto's other services are no safer among threads than its DynamoDB."""
DELIVERIES = len(RETRY_PAUSES) + 1
_VISIBILITY_SECONDS = 720
_POLL_SECONDS = 0.02
_BATCHING_SECONDS = 0.5
_MOTO_ASL = "moto.stepfunctions.parser.asl.component"


class FifoTrigger:
    """A FIFO queue, and the event source mapping that feeds it to a function."""

    def __init__(self, lambdas, function, name, batch_size, dead_letters=None):
        self._lambdas = lambdas
        self._function = function
        self._batch_size = batch_size
        self._in_flight = 0
        self._changed = threading.Condition(SERVICES_LOCK)
        self._name = f"{name}.fifo"
        attributes = {"FifoQueue": "true", "VisibilityTimeout": str(_VISIBILITY_SECONDS)}
        if dead_letters:
            policy = {"deadLetterTargetArn": dead_letters.queue.queue_arn, "maxReceiveCount": DELIVERIES}
            attributes["RedrivePolicy"] = json.dumps(policy)
        self.url = boto3.client("sqs").create_queue(QueueName=self._name, Attributes=attributes)["QueueUrl"]
        self._backend = sqs_backends[DEFAULT_ACCOUNT_ID][REGION]
        self.queue = self._backend.get_queue(self._name)

    def bodies(self):
        """Of every message, in flight or not."""
        with SERVICES_LOCK:
            return [message.body for message in self.queue._messages]

    def purge(self):
        with SERVICES_LOCK:
            self.queue._messages.clear()
            self.queue.pending_messages.clear()

    def receive(self):
        """What this gives must be passed to `deliver`."""
        with self._changed:
            if not self.queue.messages:
                return []
            messages = self._backend.receive_message(self._name, self._batch_size, 0, _VISIBILITY_SECONDS)
            self._in_flight += len(messages)
            return messages

    def deliver(self, messages):
        try:
            self._invoke(messages)
        finally:
            with self._changed:
                self._in_flight -= len(messages)
                self._changed.notify_all()

    def _invoke(self, messages):
        with suppress(InvocationFailed):
            reply = self._lambdas.invoke(self._function, {"Records": list(map(_record, messages))})
            failed = {each["itemIdentifier"] for each in reply["batchItemFailures"]}
            with SERVICES_LOCK:
                done = [
                    {"Id": "", "ReceiptHandle": each.receipt_handle}
                    for each in messages
                    if each.id not in failed
                ]
                self._backend.delete_message_batch(self._name, done)

    def drain(self):
        """Returns when only messages that wait to be retried are left."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._in_flight)
                messages = self.receive()
            if not messages:
                return
            self.deliver(messages)


def _record(message):
    attributes = {
        "MessageGroupId": message.group_id,
        "ApproximateReceiveCount": str(message.approximate_receive_count),
    }
    return {
        "messageId": message.id,
        "receiptHandle": message.receipt_handle,
        "body": message.body,
        "attributes": attributes,
        "eventSource": "aws:sqs",
    }


class Triggers:
    def __init__(self, lambdas, name):
        self._lambdas = lambdas
        self.dead_letters = FifoTrigger(lambdas, "dead_letters", f"{name}-dead-letters", 10)
        self.tasks = FifoTrigger(lambdas, "writeback", f"{name}-tasks", 1, self.dead_letters)
        self.uses = FifoTrigger(lambdas, "reinforce", f"{name}-uses", 10)
        self.state_machine_arn = boto3.client("stepfunctions").create_state_machine(
            name=name,
            roleArn=f"arn:aws:iam::{DEFAULT_ACCOUNT_ID}:role/{name}",
            definition=json.dumps(
                workflow_definition(f"arn:aws:lambda:{REGION}:{DEFAULT_ACCOUNT_ID}:function:workflow_step")
            ),
        )["stateMachineArn"]
        self._stream = []
        self._batching = threading.RLock()
        self._is_active = threading.Event()
        self._stopping = threading.Event()

    def on_change(self, record):
        if record["eventName"] != "REMOVE" and key_of(record["dynamodb"]["Keys"]).sort.startswith(UNINDEXED):
            self._stream.append(record)

    def settle(self):
        self.tasks.drain()
        self.dead_letters.drain()
        with self._batching:
            self.uses.drain()
            self._lambdas.invoke("upkeep", {})
            self._feed_indexer()
            self._lambdas.invoke("indexer", REDRIVE_INPUT)

    @contextmanager
    def paused(self):
        with self._batching:
            self._is_active.clear()
        try:
            yield
        finally:
            self._is_active.set()

    @contextmanager
    def running(self, table):
        step_function = SimpleNamespace(invoke=self._invoke_step)
        patches = {
            "moto.sqs.models.unix_time_millis": lambda: clock.now(),
            f"{_MOTO_ASL}.state.exec.state_task.lambda_eval_utils.boto_client_for": lambda **_: step_function,
            f"{_MOTO_ASL}.common.retry.retrier_decl.time": SimpleNamespace(
                sleep=lambda s: time.sleep(s / 100)
            ),
        }
        with ExitStack() as stack:
            for target, replacement in patches.items():
                stack.enter_context(mock.patch(target, replacement))
            self._is_active.set()
            threads = stack.enter_context(ThreadPoolExecutor(16, "trigger"))
            loops = [threads.submit(self._poll, threads), threads.submit(self._batch, table)]
            try:
                yield
            finally:
                self._stopping.set()
                for loop in loops:
                    loop.result()

    def _poll(self, threads):
        while not self._stopping.wait(_POLL_SECONDS):
            for trigger in (self.tasks, self.dead_letters):
                while self._is_active.is_set() and (messages := trigger.receive()):
                    threads.submit(trigger.deliver, messages)

    def _batch(self, table):
        while not self._stopping.wait(_BATCHING_SECONDS):
            with self._batching, suppress(InvocationFailed):
                if self._is_active.is_set():
                    self.uses.drain()
                    self._feed_indexer()
                    if table.lanes_due(clock.now()) - {INDEX_LANE}:
                        self._lambdas.invoke("upkeep", {})

    def _feed_indexer(self):
        if records := self._stream[:]:
            del self._stream[: len(records)]
            self._lambdas.invoke("indexer", {"Records": records})

    def _invoke_step(self, Payload, **_):
        self._is_active.wait()
        try:
            event = json.loads(Payload)
            ended = self._stopping.is_set() and event | {"ended": True}
            reply, extras = ended or self._lambdas.invoke("workflow_step", event), {}
        except InvocationFailed as error:
            reply = {"errorType": type(error).__name__, "errorMessage": str(error)}
            extras = {"FunctionError": "Unhandled"}
        return {"StatusCode": 200, "Payload": io.BytesIO(json.dumps(reply).encode()), **extras}
