"""Serving one request that came through API Gateway, whether its reply is buffered or streamed."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import DecodeError, Struct, json

from reverie.api.routing import Response, Route
from reverie.aws.engine import function_engine
from reverie.aws.environment import Metric
from reverie.aws.observability import count, logger
from reverie.errors import QuotaUnavailable, Unavailable
from reverie.memory.warm_up import warm_up

_SEARCHING = ("recall", "remember", "chat", "runs")


class _Refusal(Struct):
    code: str
    message: str


def prepare(function: str) -> None:
    """Loads the model while Lambda initialises the function, which provisioned concurrency does ahead."""
    if function in _SEARCHING and "AWS_LAMBDA_INITIALIZATION_TYPE" in os.environ:
        warm_up(function_engine())
        _ = function_engine().dynamodb


def base_url(request_context: Mapping[str, Any], headers: Mapping[str, str]) -> str:
    """The gateway's own domain serves each stage under its name. A custom domain serves one, at its root."""
    host = request_context.get("domainName") or headers.get("host", "")
    stage = f"/{request_context['stage']}" if ".execute-api." in host else ""
    return f"{headers.get('x-forwarded-proto', 'https')}://{host}{stage}"


def report(route: Route | None, response: Response, started: float) -> None:
    """Names the route by its pattern, since a real path can hold a user's id."""
    logger.info(
        "Request served",
        route=route and f"{route.method} {route.path}",
        status=response.status,
        duration_ms=round(1000 * (time.perf_counter() - started), 1),
        reason=_outage(response),
    )
    if response.status >= 500:
        count(Metric.SERVER_ERRORS)
    elif response.status == 429:
        count(Metric.RATE_LIMITED)


def _outage(response: Response) -> str | None:
    """A provider's own 503 is passed on to the caller, and may quote the prompt."""
    if response.status == 503 and isinstance(response.body, bytes):
        with suppress(DecodeError):
            refusal = json.decode(response.body, type=_Refusal)
            return refusal.message if refusal.code in (Unavailable.code, QuotaUnavailable.code) else None
    return None
