"""Which of DynamoDB's failures pass, and how long to wait for them."""

import random
import time
from collections.abc import Callable, Collection
from typing import Any

from botocore.exceptions import ChecksumError, ClientError, HTTPClientError, IncompleteReadError
from botocore.exceptions import ConnectionError as ConnectionFailed

from reverie.errors import Unavailable

_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 0.5

_PASSING = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ThrottlingException",
    "TransactionConflictException",
    "TransactionInProgressException",
}


class Retries:
    """One operation's budget. Waiting ends in `Unavailable` once it is spent."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._ceiling = _FIRST_PAUSE_SECONDS

    def pause(self, cause: str) -> None:
        # Random over the whole range, so that writers that collided once do not collide again.
        seconds = random.uniform(0, self._ceiling)
        if time.monotonic() + seconds >= self._deadline:
            raise Unavailable(f"The memory store is busy or out of reach ({cause}).", retry_after_ms=1000)
        time.sleep(seconds)
        self._ceiling = min(2 * self._ceiling, _LONGEST_PAUSE_SECONDS)

    def send(self, operation: Callable[..., Any], *, answers: Collection[str] = (), **request: Any) -> Any:
        """Repeats the very same request until it is answered. An error code in `answers` is an answer."""
        while True:
            try:
                return operation(**request)
            except (ConnectionFailed, HTTPClientError, IncompleteReadError, ChecksumError) as error:
                self.pause(type(error).__name__)
            except ClientError as error:
                code = error.response["Error"]["Code"]
                if code in answers:
                    return error.response
                if code in _PASSING or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                    self.pause(code)
                elif code == "ValidationException":
                    raise
                else:
                    raise Unavailable(f"The memory store refused the request ({code}).") from error
