"""Looking behind the API at one user's scope, in the table and in the index."""

from reverie.index.opensearch.documents import every_index
from reverie.scope import keys
from reverie.store.protocol import scan
from reverie.tenancy.address import resolve
from reverie.tenancy.scopes import open_scope

BEES, BOAT, CELLO = "Keeps bees on the roof", "Sails a wooden boat", "Plays the cello badly"


def scope_of(api, user="ada"):
    return open_scope(api.tenant, resolve(api.tenant, user_id=user).locator)


def markers(api):
    scope = scope_of(api)
    return list(scan(scope.store, scope.partition, keys.UNINDEXED))


def indexed(api):
    """How many documents the scope has, in all indexes."""
    host, query = api.host, {"term": {"scope": scope_of(api).partition}}
    return host.client.count(index=every_index(host.prefix), body={"query": query})["count"]


def everything(api, **fields):
    return set(api.found("anything", threshold=0, topK=100, graph=False, **fields))


def keep(api, contents, **fields):
    """Stores messages, which are never merged with one another."""
    for start in range(0, len(contents), 50):
        messages = [{"content": content} for content in contents[start : start + 50]]
        api.post("messages", messages=messages, **{"userId": "ada", **fields})
