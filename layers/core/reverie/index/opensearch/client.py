"""Reaching OpenSearch."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import json
from opensearchpy import OpenSearch, OpenSearchException, Urllib3AWSV4SignerAuth

from reverie.errors import Unavailable

SEARCH_SECONDS = 2
_WRITE_SECONDS = 30
_CONNECTIONS = 16


class IndexUnavailable(Unavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The search index cannot be used just now ({cause}).", retry_after_ms=5000)
        self.cause = cause


def connect(url: str, region: str | None = None) -> OpenSearch:
    """With a `region`, requests are signed for Amazon OpenSearch Service with the ambient credentials."""
    # At debug level the library logs whole requests, which hold memory text.
    for name in ("opensearch", "opensearchpy.trace"):
        logging.getLogger(name).setLevel(logging.ERROR)
    signer = None
    if region is not None:
        from botocore.session import get_session

        signer = Urllib3AWSV4SignerAuth(get_session().get_credentials(), region, "es")
    # The one retry is for a connection that went stale while the function was frozen.
    return OpenSearch(url, http_auth=signer, timeout=_WRITE_SECONDS, max_retries=1, pool_maxsize=_CONNECTIONS)


def as_lines(*parts: Any) -> str:
    return json.Encoder().encode_lines(parts).decode()


@contextmanager
def reporting_outages() -> Iterator[None]:
    try:
        yield
    except OpenSearchException as error:
        # OpenSearch's own messages can quote a document or a query, so they are left behind.
        raise IndexUnavailable(
            f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
        ) from None
