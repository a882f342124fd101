"""Everything that the client raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import msgspec


class ReverieError(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class ConfigurationError(ReverieError):
    """The key or the URL is missing or malformed."""


class TransportError(ReverieError):
    """No usable reply arrived."""


class TimedOutError(TransportError):
    """A reply, or the end of a receipt or job, did not come in time."""


class StreamError(ReverieError):
    """A stream began, then failed."""


class WorkFailedError(ReverieError):
    """A receipt or a job ended in an error."""

    code: str | None = None
    """A receipt's reason, such as `memory_quota_exceeded`."""


class APIError(ReverieError):
    """The service refused the call."""

    status: int
    code: str | None
    param: str | None
    request_id: str | None
    retry_after: float | None
    """In seconds."""
    details: dict[str, Any]
    """The reply's whole `error` object. A quota error has `tier`, `used` and `limit` here."""


class BadRequestError(APIError):
    """400, 413 or 422."""


class AuthenticationError(APIError):
    """401."""


class PermissionDeniedError(APIError):
    """403."""


class NotFoundError(APIError):
    """404."""


class RateLimitError(APIError):
    """429."""


class ServerError(APIError):
    """500 and above."""


_BY_STATUS = {
    400: BadRequestError,
    401: AuthenticationError,
    403: PermissionDeniedError,
    404: NotFoundError,
    413: BadRequestError,
    422: BadRequestError,
    429: RateLimitError,
}


class _ErrorBody(msgspec.Struct):
    error: dict[str, Any]


def refusal(response: httpx2.Response) -> APIError:
    status = response.status_code
    try:
        details = msgspec.json.decode(response.content, type=_ErrorBody).error
    except msgspec.DecodeError:
        details = {}
    kind = ServerError if status >= 500 else _BY_STATUS.get(status, APIError)
    error = kind(details.get("message") or f"{_origin(response)} answered {status} {response.reason_phrase}.")
    error.status, error.details = status, details
    error.code, error.param = details.get("code"), details.get("param")
    error.request_id = response.headers.get("x-request-id")
    retry_after = response.headers.get("retry-after", "")
    error.retry_after = float(retry_after) if retry_after.isdecimal() else None
    return error


def unanswered(failure: httpx2.RequestError, url: httpx2.URL) -> TransportError:
    where = f"{url.scheme}://{url.netloc.decode()}"
    if isinstance(failure, httpx2.TimeoutException):
        return TimedOutError(f"{where} did not answer in time.")
    return TransportError(f"The connection to {where} failed: {str(failure) or type(failure).__name__}")


@contextmanager
def reading(response: httpx2.Response) -> Iterator[None]:
    """Translates what can go wrong while a successful reply's body is read."""
    try:
        yield
    except httpx2.RequestError as failure:
        raise unanswered(failure, response.url) from failure
    except msgspec.DecodeError as failure:
        raise TransportError(f"{_origin(response)} did not answer as Reverie does: {failure}") from failure


def _origin(response: httpx2.Response) -> str:
    return f"{response.url.scheme}://{response.url.netloc.decode()}"
