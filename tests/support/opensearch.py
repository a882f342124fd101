"""Indexes of a test's own on the shared OpenSearch server."""

import uuid
from contextlib import contextmanager

from reverie.index.opensearch.client import connect
from reverie.index.opensearch.indexer import Indexer


@contextmanager
def scratch_indexes(url):
    """Gives a client and an unused index prefix, and deletes the indexes afterwards."""
    client, prefix = connect(url), f"test-{uuid.uuid4().hex[:12]}"
    try:
        yield client, prefix
    finally:
        Indexer(client, prefix).drop()
        client.close()
