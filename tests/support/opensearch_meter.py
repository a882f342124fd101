"""Counts what requests cost on DynamoDB and OpenSearch, by DynamoDB's published rules for capacity units."""

import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from math import ceil
from unittest import mock

from reverie.scope import keys
from reverie.store.dynamodb import DUE_SORT_KEY
from reverie.store.dynamodb_items import key_of
from tests.support.dynamodb import intercepting

_READ_UNIT, _WRITE_UNIT = 4096, 1024


def _size(item):
    return sum(len(name) + len(*value.values()) for name, value in item.items())


class Meter:
    """`take` gives the counts since it was last called.

    `round_trips` is the longest chain of calls that each had to wait for the one before.
    """

    def __init__(self):
        self._counts = Counter()
        self._chain = ContextVar("chain", default=self._counts)
        self._items = {}
        self._marked = set()
        self._lock = threading.Lock()

    def take(self):
        counts = +self._counts
        self._counts.clear()
        return counts

    def take_marked_scopes(self):
        """The partitions that the table's stream would have named to the indexer."""
        marked, self._marked = self._marked, set()
        return marked

    def gather(self, gather, reads):
        parent = self._chain.get()
        branches = [Counter(round_trips=parent["round_trips"]) for _ in reads]
        try:
            return gather([partial(self._on_branch, *pair) for pair in zip(branches, reads, strict=True)])
        finally:
            parent["round_trips"] = max(each["round_trips"] for each in [parent, *branches])

    def counting(self, name, call, *args, **options):
        with self._lock:
            self._chain.get()["round_trips"] += 1
            self._counts[name] += 1
        return call(*args, **options)

    def dynamodb_call(self, send, operation, request):
        reply = self.counting("dynamodb_requests", send, operation, request)
        with self._lock:
            getattr(self, f"_{operation}")(request, reply)
        return reply

    def _on_branch(self, branch, read):
        token = self._chain.set(branch)
        try:
            return read()
        finally:
            self._chain.reset(token)

    def _BatchGetItem(self, request, reply):
        [asked], [found] = request["RequestItems"].values(), reply["Responses"].values()
        missing = len(asked["Keys"]) - len(found)
        self._counts["read_units"] += missing + sum(ceil(_size(item) / _READ_UNIT) for item in found)

    def _Query(self, request, reply):
        units = max(1, ceil(sum(map(_size, reply["Items"])) / _READ_UNIT))
        self._counts["read_units"] += units if request.get("ConsistentRead") else units / 2

    def _UpdateItem(self, request, _reply):
        self._written("Update", request, 1)

    def _BatchWriteItem(self, request, _reply):
        [entries] = request["RequestItems"].values()
        for [(kind, action)] in map(dict.items, entries):
            self._written(kind, action, 1)

    def _TransactWriteItems(self, request, _reply):
        for [(kind, action)] in map(dict.items, request["TransactItems"]):
            self._written(kind, action, 2)

    def _written(self, kind, action, factor):
        """A write is charged for the larger of the old and the new item, and for each change to the index."""
        item = action.get("Item") or action["Key"]
        old = self._items.get(key_of(item), {})
        new = old if kind in ("ConditionCheck", "Update") else action.get("Item", {})
        self._items[key_of(item)] = new
        if new and key_of(item).sort.startswith(keys.UNINDEXED):
            self._marked.add(key_of(item).partition)
        self._counts["write_units"] += factor * max(1, ceil(max(_size(old), _size(new)) / _WRITE_UNIT))
        if old.get(DUE_SORT_KEY) != new.get(DUE_SORT_KEY):
            self._counts["write_units"] += (DUE_SORT_KEY in old) + (DUE_SORT_KEY in new)


@contextmanager
def metered(host, dynamodb):
    """Meters an `IndexedHost` whose store uses the client `dynamodb`. Queuing a recall's uses is one call."""
    meter = Meter()
    with ExitStack() as patches:
        patches.enter_context(intercepting(dynamodb, meter.dynamodb_call))
        for owner, name, wrapper in (
            (host.engine.store, "gather", meter.gather),
            (host.engine.uses, "record", partial(meter.counting, "queued_messages")),
            (host.client.transport, "perform_request", partial(meter.counting, "opensearch_requests")),
        ):
            patches.enter_context(mock.patch.object(owner, name, partial(wrapper, getattr(owner, name))))
        yield meter
