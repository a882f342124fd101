"""The Python client for Reverie.

memory = Reverie().memory
notes = memory.recall("ada", question)
memory.remember("ada", user=question, assistant=answer)
"""

from reverie_client._chat import MEMORY_FETCH_TOOL
from reverie_client._client import AsyncReverie, Reverie
from reverie_client._errors import (
    APIError,
    AuthenticationError,
    BadRequestError,
    ConfigurationError,
    NotFoundError,
    PermissionDeniedError,
    RateLimitError,
    ReverieError,
    ServerError,
    StreamError,
    TimedOutError,
    TransportError,
    WorkFailedError,
)

__all__ = [
    "MEMORY_FETCH_TOOL",
    "APIError",
    "AsyncReverie",
    "AuthenticationError",
    "BadRequestError",
    "ConfigurationError",
    "NotFoundError",
    "PermissionDeniedError",
    "RateLimitError",
    "Reverie",
    "ReverieError",
    "ServerError",
    "StreamError",
    "TimedOutError",
    "TransportError",
    "WorkFailedError",
]
