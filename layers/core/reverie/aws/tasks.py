"""The handlers of the task queue and of its dead letters."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext
from msgspec import json

from reverie import clock, worker
from reverie.aws.engine import function_engine
from reverie.aws.environment import Metric
from reverie.aws.observability import Event, count, log_failure, logger
from reverie.errors import Unavailable
from reverie.jobs.protocol import RETRY_PAUSES, Task

_TASK_MILLISECONDS = 30_000
"""No further task of a batch starts with less time left than this."""


def run_tasks(event: Event, context: LambdaContext) -> Event:
    """Left alone, a failed task would wait out the queue's visibility timeout, and hold up its scope."""
    engine = function_engine()
    waits: dict[str, int] = {}
    undone = _in_order(event, context, partial(worker.run_task, engine))
    for record, has_failed in undone:
        attributes = record["attributes"]
        if has_failed:
            count(Metric.TASK_RETRIES)
            waits[attributes["MessageGroupId"]] = _pause(int(attributes["ApproximateReceiveCount"]))
        with suppress(Unavailable):
            engine.queue.deliver_again(record["receiptHandle"], waits.get(attributes["MessageGroupId"], 0))
    return _reported(undone)


def give_up_tasks(event: Event, context: LambdaContext) -> Event:
    def give_up(task: Task) -> None:
        logger.error("Task given up", kind=task.kind, project=task.project, task_id=task.id)
        count(Metric.DEAD_LETTERS)
        worker.give_up_task(function_engine(), task)

    return _reported(_in_order(event, context, give_up))


def _in_order(event: Event, context: LambdaContext, work: Callable[[Task], None]) -> list[tuple[Event, bool]]:
    """The records that must come again, each with whether it was tried. A group stops at its first failure.

    Other groups go on, since every delivery, tried or not, brings a message nearer to being a dead letter.
    """
    undone: list[tuple[Event, bool]] = []
    stopped: set[str] = set()
    for place, record in enumerate(event["Records"]):
        group = record["attributes"]["MessageGroupId"]
        if group in stopped or (place and context.get_remaining_time_in_millis() < _TASK_MILLISECONDS):
            undone.append((record, False))
            continue
        task = None
        try:
            task = json.decode(record["body"], type=Task)
            work(task)
        except Exception as error:
            log_failure("Task failed", error, task_id=task and task.id)
            undone.append((record, True))
            stopped.add(group)
    return undone


def _pause(deliveries: int) -> int:
    """In seconds. SQS moves a message to the dead letters only when it would next be delivered."""
    return RETRY_PAUSES[deliveries - 1] // clock.SECOND if deliveries <= len(RETRY_PAUSES) else 0


def _reported(undone: list[tuple[Event, bool]]) -> Event:
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record, _ in undone]}
