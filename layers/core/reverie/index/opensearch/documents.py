"""How memories are laid out in OpenSearch: one index for each embedder, and one document for each memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import msgpack

from reverie.index.terms import memory_terms
from reverie.scope import keys
from reverie.scope.records import Encoding, Memory

Json = dict[str, Any]

FORMAT = 1
"""Part of every index's name. Raise it when documents or terms change, and scopes are indexed afresh."""


def index_name(prefix: str, embedder: str, dimensions: int) -> str:
    return f"{prefix}.{keys.digest(FORMAT, embedder, dimensions, digits=12)}"


def every_index(prefix: str) -> str:
    return f"{prefix}.*"


def dimensions_of(encoding: Encoding) -> int:
    return len(encoding.vectors) // len(encoding.spans)


def definition(dimensions: int, shards: int) -> Json:
    vector = {
        "type": "knn_vector",
        "dimension": dimensions,
        "data_type": "byte",
        "method": {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"},
    }
    numbers = ("seq", "version", "length", "occurred_at", "valid_to", "retired_in", "expires_at")
    return {
        "settings": {
            "knn": True,
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            # When this is not set, a shard that nobody has searched lately stops refreshing.
            "refresh_interval": "1s",
            # A delete must outlast any stale write in flight, and a function runs for 15 minutes at most.
            "gc_deletes": "30m",
            "merge.policy.expunge_deletes_allowed": 0,
        },
        "mappings": {
            "dynamic": "strict",
            "_routing": {"required": True},
            "_source": {"enabled": False},
            "properties": {
                "scope": {"type": "keyword", "doc_values": False},
                "labels": {"type": "keyword", "doc_values": False},
                "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
                "passages": {"type": "nested", "properties": {"vector": vector}},
                "row": {"type": "binary", "doc_values": True},
                **{name: {"type": "long"} for name in numbers},
            },
        },
    }


def document(partition: str, memory: Memory, version: int, embedder: str) -> Json:
    """It carries the whole row, so that only the winners of a search are read from the table."""
    encoding = memory.encodings[embedder]
    vectors = np.frombuffer(encoding.vectors, np.int8).reshape(len(encoding.spans), -1)
    terms = memory_terms(memory)
    return {
        "scope": partition,
        "seq": memory.seq,
        "version": version,
        "labels": [
            label("namespace", memory.namespace),
            *labels(memory.tags, kind=memory.kind, thread=memory.thread, author=memory.author),
        ],
        "terms": " ".join(terms),
        "length": len(terms),
        # A vector of zeros has no direction, and OpenSearch refuses it.
        "passages": [{"vector": vector.tolist()} for vector in vectors if vector.any()],
        "occurred_at": memory.occurred_at,
        "valid_to": memory.valid_to,
        "retired_in": memory.retired_in,
        "expires_at": memory.expires_at,
        "row": msgpack.encode(memory),
    }


def label(*parts: str | None) -> str:
    return keys.digest(*parts, digits=16)


def labels(tags: Mapping[str, str] | None = None, **fields: str | None) -> list[str]:
    """Exact-match values as hashes. A field that is None has no label."""
    named = [label(name, value) for name, value in fields.items() if value is not None]
    return named + [label("tag", *tag) for tag in (tags or {}).items()]
