"""The set of indexes that share a prefix: making them, writing to them and purging them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from opensearchpy import NotFoundError, OpenSearch, RequestError

from reverie.index.opensearch.client import as_lines, reporting_outages
from reverie.index.opensearch.documents import Json, definition, every_index

# The smallest instances of Amazon OpenSearch Service take requests of 10 MiB.
_BULK_BYTES = 4_000_000
MOST_STRAYS = 1000


class Action(NamedTuple):
    """Writes a memory's document, or deletes it, unless the index has seen a later version."""

    index_name: str
    partition: str
    seq: int
    version: int
    document: Json | None = None


class Bulk(NamedTuple):
    actions: list[Action]
    lines: list[str]


class Indexes:
    def __init__(self, client: OpenSearch, prefix: str, shards: int, eager_refresh: bool) -> None:
        self.prefix = prefix
        self._client = client
        self._pattern = every_index(prefix)
        self._shards = shards
        self._refresh = "true" if eager_refresh else "wait_for"

    def names(self) -> set[str]:
        with reporting_outages():
            return set(self._client.indices.get_alias(index=self._pattern))

    def create(self, name: str, dimensions: int) -> None:
        # A write to an index that has just been deleted makes it anew. The template keeps its shape right.
        template = {"index_patterns": [name], "template": definition(dimensions, self._shards)}
        with reporting_outages():
            self._client.indices.put_index_template(name=name, body=template)
            try:
                self._client.indices.create(index=name)
            except RequestError as error:
                if error.error != "resource_already_exists_exception":
                    raise

    def write(self, bulk: Bulk) -> list[tuple[Action, str]]:
        """Returns once searches see the changes. Gives the actions that failed, each with its cause."""
        with reporting_outages():
            reply = self._client.bulk(body="".join(bulk.lines), refresh=self._refresh)
        results = (result for item in reply["items"] for result in item.values())
        paired = zip(bulk.actions, results, strict=True)
        return [(action, result["error"]["type"]) for action, result in paired if "error" in result]

    def strays(self, partition: str, seqs: range, kept: Collection[int]) -> list[tuple[str, int]]:
        """The index and seq of up to `MOST_STRAYS` documents in `seqs` that are not among `kept`."""
        within = [{"term": {"scope": partition}}, {"range": {"seq": {"gte": seqs.start, "lt": seqs.stop}}}]
        body = {
            "query": {"bool": {"filter": within, "must_not": {"terms": {"seq": list(kept)}}}},
            "docvalue_fields": ["seq"],
            "size": MOST_STRAYS,
        }
        with reporting_outages():
            reply = self._client.search(
                index=self._pattern, body=body, routing=partition, allow_partial_search_results=False
            )
        return [(hit["_index"], hit["fields"]["seq"][0]) for hit in reply["hits"]["hits"]]

    def expunge(self, *, wait: bool) -> None:
        with reporting_outages():
            # A merge keeps deleted documents that are newer than the last flush, as does the write-ahead log.
            self._client.indices.flush(index=self._pattern)
            self._client.indices.forcemerge(
                index=self._pattern, only_expunge_deletes=True, wait_for_completion=wait
            )

    def drop(self) -> None:
        for name in self.names():
            with reporting_outages(), suppress(NotFoundError):
                self._client.indices.delete(index=name)
                self._client.indices.delete_index_template(name=name)


def in_bulks(actions: Sequence[Action]) -> Iterator[Bulk]:
    bulk, size = Bulk([], []), 0
    for action in actions:
        target = {
            "_index": action.index_name,
            "_id": f"{action.partition}#{action.seq}",
            "routing": action.partition,
            "version": action.version,
            # A repeat is written again, so that it too waits until it can be searched.
            "version_type": "external_gte",
        }
        lines = (
            as_lines({"index": target}, action.document) if action.document else as_lines({"delete": target})
        )
        if size and size + len(lines) > _BULK_BYTES:
            yield bulk
            bulk, size = Bulk([], []), 0
        bulk.actions.append(action)
        bulk.lines.append(lines)
        size += len(lines)
    if size:
        yield bulk
