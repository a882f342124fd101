"""Making boto3 clients, and reporting their failures."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from reverie.errors import Unavailable

# boto3's defaults wait a minute for each try, and the gateway gives a whole request 29 seconds.
_PROMPT = Config(
    connect_timeout=1,
    read_timeout=3,
    retries={"mode": "standard", "total_max_attempts": 3},
    tcp_keepalive=True,
)
_session_lock = threading.Lock()


def new_client(service: Any, region: str | None, **config: Any) -> Any:
    with _session_lock:
        return boto3.client(service, region_name=region, config=_PROMPT.merge(Config(**config)))


def error_code(error: Exception) -> str:
    """AWS's own messages can repeat what was sent, so only this is passed on."""
    return error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__


@contextmanager
def reporting_outages(what: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Unavailable(f"{what} cannot be used ({error_code(error)}).", retry_after_ms=1000) from None
