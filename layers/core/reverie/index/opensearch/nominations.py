"""The one request that asks OpenSearch for a scope's nominees and its term counts."""

import base64
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from opensearchpy import OpenSearch

from reverie.index.opensearch.client import SEARCH_SECONDS, IndexUnavailable, as_lines, reporting_outages
from reverie.index.opensearch.documents import Json, index_name, label, labels
from reverie.index.protocol import Query
from reverie.scope.records import Fence, Memory
from reverie.scope.snapshot import Snapshot, decode_memory

# A request may hold 1,024 clauses, and a list of values 65,536.
_MAX_FENCES = 16
_MAX_FENCED_SEQS = 10_000
_REWRITES_CHECKED = 16


class Tally(NamedTuple):
    """What the index holds of a scope, apart from the rows that are known to be unindexed."""

    documents: int
    current: int
    outdated: int
    length: int
    frequencies: dict[str, int]


class Nominations(NamedTuple):
    memories: list[Memory]
    exhaustive: bool
    """Every memory that passes the filters is here."""
    tally: Tally


def nominate(
    client: OpenSearch,
    prefix: str,
    scope: Snapshot,
    query: Query,
    terms: Sequence[str],
    unindexed: Collection[int],
    depth: int,
) -> Nominations:
    """The `depth` nearest by vector and the `depth` best by keywords."""
    indexed = _all(
        _is("scope", scope.partition),
        _range("seq", lt=scope.head.next_seq),
        without=[{"terms": {"seq": sorted(unindexed)}}],
    )
    eligible = _all(indexed, *_required(scope, query), without=_hidden(scope))
    rows = {"size": depth, "stored_fields": "_none_", "docvalue_fields": ["row"], "track_total_hits": False}
    searches = [
        {"query": indexed, "size": 0, "track_total_hits": True, "aggs": _counts(scope, terms)},
        {"query": _nearest(query, eligible, depth), **rows},
        {"query": _by_keywords(terms, eligible), **rows},
    ]
    target = {
        "index": index_name(prefix, scope.head.embedder or "", query.vector.size),
        "routing": scope.partition,
        # One copy of the shard answers all three, so that the count vouches for the nominees.
        "preference": scope.locator,
        "allow_partial_search_results": False,
    }
    with reporting_outages():
        body = as_lines(*(line for search in searches for line in (target, search)))
        replies = client.msearch(body=body, request_timeout=SEARCH_SECONDS)["responses"]
    for reply in replies:
        if reply.get("error", {}).get("type") == "index_not_found_exception":
            return Nominations([], True, Tally(0, 0, 0, 0, dict.fromkeys(terms, 0)))
        if "error" in reply or reply["timed_out"] or reply["_shards"]["failed"]:
            raise IndexUnavailable(reply.get("error", {}).get("type", "a partial reply"))
    counted, nearest, by_keywords = replies
    found = {hit["fields"]["row"][0] for reply in (nearest, by_keywords) for hit in reply["hits"]["hits"]}
    # OpenSearch leaves out the padding.
    memories = [scope.as_seen(decode_memory(base64.urlsafe_b64decode(row + "=="))) for row in found]
    return Nominations(memories, len(nearest["hits"]["hits"]) < depth, _tally(counted))


def _nearest(query: Query, eligible: Json, depth: int) -> Json:
    vector = query.vector.reshape(-1)
    if not vector.any():
        return eligible
    steps = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tolist()
    # Only inside the clause does the filter come first. Outside it, other scopes would use up `k`.
    knn = {"knn": {"passages.vector": {"vector": steps, "k": depth, "filter": eligible}}}
    return {"nested": {"path": "passages", "score_mode": "max", "query": knn}}


def _by_keywords(terms: Sequence[str], eligible: Json) -> Json:
    words = [_is("terms", term) for term in terms]
    return {"bool": {"filter": eligible, "must": _any(*words)}}


def _required(scope: Snapshot, query: Query) -> list[Json]:
    required = [_is("labels", each) for each in labels(kind=query.kind, thread=query.thread)]
    if query.namespace is not None:
        required.append({"terms": {"labels": [label("namespace", name) for name in (query.namespace, None)]}})
    if query.as_of is None:
        return [*required, _current(scope)]
    ended_later = _any(_current(scope), _range("valid_to", gt=query.as_of))
    return [*required, _range("occurred_at", lte=query.as_of), ended_later]


def _current(scope: Snapshot) -> Json:
    return _any(
        _all(without=[{"exists": {"field": "valid_to"}}]), _range("retired_in", gt=scope.head.version)
    )


def _hidden(scope: Snapshot) -> list[Json]:
    """The ranker drops these anyway. Leaving them out here keeps them from taking every nominee's place."""
    fences = [fence for fence in scope.head.fences if len(fence.selection.seqs or ()) <= _MAX_FENCED_SEQS]
    return [_range("expires_at", lte=scope.now), *map(_fenced, fences[:_MAX_FENCES])]


def _fenced(fence: Fence) -> Json:
    selection = fence.selection
    named = labels(selection.tags, namespace=selection.namespace, author=selection.author)
    covered = [_range("seq", lt=fence.below_seq), *(_is("labels", each) for each in named)]
    if selection.before is not None:
        covered.append(_range("occurred_at", lt=selection.before))
    if selection.seqs is not None:
        covered.append({"terms": {"seq": sorted(selection.seqs)}})
    return _all(*covered)


def _counts(scope: Snapshot, terms: Sequence[str]) -> Json:
    # An index restored from a snapshot may hold the right number of documents, but not the latest changes.
    outdated = [
        _all(_is("seq", seq), _range("version", lt=version))
        for version, seq in scope.head.rewrites[-_REWRITES_CHECKED:]
    ]
    counts: Json = {
        "current": {"filter": _current(scope)},
        "outdated": {"filter": _any(*outdated)},
        "length": {"sum": {"field": "length"}},
    }
    if terms:
        counts["frequencies"] = {"filters": {"filters": {term: _is("terms", term) for term in terms}}}
    return counts


def _tally(reply: Json) -> Tally:
    counts = reply["aggregations"]
    buckets = counts.get("frequencies", {}).get("buckets", {})
    return Tally(
        documents=reply["hits"]["total"]["value"],
        current=counts["current"]["doc_count"],
        outdated=counts["outdated"]["doc_count"],
        length=int(counts["length"]["value"]),
        frequencies={term: bucket["doc_count"] for term, bucket in buckets.items()},
    )


def _is(field: str, value: object) -> Json:
    return {"term": {field: value}}


def _range(field: str, **bounds: int) -> Json:
    return {"range": {field: bounds}}


def _all(*clauses: Json, without: Sequence[Json] = ()) -> Json:
    return {"bool": {"filter": clauses, "must_not": without}}


def _any(*clauses: Json) -> Json:
    return {"bool": {"should": clauses, "minimum_should_match": 1}} if clauses else {"match_none": {}}
