"""Logs, metrics and traces. They hold ids, counts and the names of errors, never what a user wrote."""

import functools
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from logging import LogRecord
from typing import Any, NamedTuple

from aws_lambda_powertools import Logger, single_metric
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from reverie.aws.engine import function_engine
from reverie.aws.environment import METRICS_NAMESPACE, Metric, stack_name
from reverie.errors import Unavailable

Event = dict[str, Any]
Handler = Callable[[Event, LambdaContext], Any]


class Invocation(NamedTuple):
    function: str
    request_id: str


class InvocationFailed(Exception):
    """Stands in for any error, since Lambda, X-Ray and Step Functions all keep an error's message."""


current: ContextVar[Invocation | None] = ContextVar("invocation", default=None)
# Its name makes it the parent of every module's logger.
logger = Logger(service="reverie")


def _name_invocation(record: LogRecord) -> bool:
    if invocation := current.get():
        record.function, record.request_id = invocation
    return True


logger.registered_handler.addFilter(_name_invocation)


def count(metric: Metric, value: int = 1) -> None:
    with single_metric(metric, MetricUnit.Count, value, namespace=METRICS_NAMESPACE) as entry:
        entry.service = stack_name(function_engine().name)


def log_failure(what: str, error: Exception, **ids: object) -> None:
    """Says where it happened. Only an outage's message is ours, and so known to quote nothing."""
    logger.error(
        what,
        error=type(error).__name__,
        reason=error.message if isinstance(error, Unavailable) else None,
        frames="".join(traceback.format_tb(error.__traceback__)),
        extra=ids,
    )


@contextmanager
def invoked(function: str, request_id: str) -> Iterator[None]:
    token = current.set(Invocation(function, request_id))
    try:
        _count_cold_start()
        yield
    finally:
        current.reset(token)


def observed(function: str, work: Handler) -> Handler:
    """Makes `work` a Lambda handler. An API call is known by the gateway's id, which the caller is given."""

    def handler(event: Event, context: LambdaContext) -> Any:
        try:
            return work(event, context)
        except Exception as error:
            log_failure("Invocation failed", error)
            name = type(error).__name__
        raise InvocationFailed(name)

    def entry_point(event: Event, context: LambdaContext) -> Any:
        request_id = event.get("requestContext", {}).get("requestId") or context.aws_request_id
        with invoked(function, request_id):
            is_sampled = "Sampled=1" in os.environ.get("_X_AMZN_TRACE_ID", "")
            return (_traced(handler, request_id) if is_sampled else handler)(event, context)

    return entry_point


def _traced(handler: Handler, request_id: str) -> Handler:
    tracer = _tracer()

    @functools.wraps(handler)
    def annotated(event: Event, context: LambdaContext) -> Any:
        tracer.put_annotation("request_id", request_id)
        return handler(event, context)

    traced: Handler = tracer.capture_lambda_handler(annotated, capture_response=False, capture_error=False)
    return traced


@functools.cache
def _tracer() -> Any:
    """X-Ray's library is slow to import, so it waits for the first call that is sampled."""
    from aws_lambda_powertools import Tracer

    return Tracer(service="reverie", patch_modules=["botocore"])


@functools.cache
def _count_cold_start() -> None:
    count(Metric.COLD_STARTS)
