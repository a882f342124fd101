"""The handler of the queue of recalls."""

from aws_lambda_powertools.utilities.typing import LambdaContext
from msgspec import json

from reverie.aws.engine import function_engine
from reverie.aws.observability import Event
from reverie.jobs.protocol import Recalled
from reverie.memory.strength import reinforce


def count_uses(event: Event, context: LambdaContext) -> Event:
    """One batch is one piece of work, so that recalls of the same memory share a write."""
    reinforce(
        function_engine().store, [json.decode(each["body"], type=Recalled) for each in event["Records"]]
    )
    return {"batchItemFailures": []}
