"""Where errors become statuses and bodies."""

import logging
import traceback
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from reverie import errors
from reverie.api.routing import Response

_STATUSES: dict[type[errors.ReverieError], tuple[int, str]] = {
    errors.BadRequest: (400, "invalid_request_error"),
    errors.Unauthenticated: (401, "authentication_error"),
    errors.Forbidden: (403, "permission_error"),
    errors.NotFound: (404, "invalid_request_error"),
    errors.PayloadTooLarge: (413, "invalid_request_error"),
    errors.MemoryNotWritten: (422, "invalid_request_error"),
    errors.RateLimited: (429, "rate_limit_error"),
    errors.ProviderError: (502, "api_error"),
    errors.Unavailable: (503, "api_error"),
    errors.ReverieError: (500, "api_error"),
}
_log = logging.getLogger(__name__)


def status_and_type(error: errors.ReverieError) -> tuple[int, str]:
    return next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)


def error_body(error: errors.ReverieError) -> dict[str, Any]:
    """Clients variously read `message`, `error.message`, `error.code` or `detail`."""
    summary = {"code": error.code, "message": error.message}
    details = {**summary, "type": status_and_type(error)[1], "param": error.param, **error.extras}
    return {"error": details, **summary, "detail": error.message}


def error_response(error: errors.ReverieError) -> Response:
    response = Response(status_and_type(error)[0], to_json(error_body(error)))
    if error.retry_after_ms is not None:
        response.headers["Retry-After"] = str(-(-error.retry_after_ms // 1000))
    return response


def invalid(failure: ValidationError, kind: type[errors.BadRequest] = errors.BadRequest) -> errors.BadRequest:
    """Names the field and the rule, and never repeats the value."""
    first = failure.errors(include_input=False, include_url=False)[0]
    param = ".".join(map(str, first["loc"])) or None
    reason = first["msg"].removeprefix("Value error, ")
    return kind(f"`{param}`: {reason}." if param else f"{reason}.", param=param)


def unexpected(error: Exception, request_id: str) -> errors.ReverieError:
    """Logs where it happened but not what it said, which could quote a memory."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("Request %s failed with %s\n%s", request_id, type(error).__name__, frames)
    return errors.ReverieError(f"Something went wrong on our side. The request id is {request_id}.")
