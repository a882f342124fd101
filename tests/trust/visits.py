"""For each route: who may use it, what to send, and what a success does to the model."""

from collections.abc import Callable
from typing import NamedTuple

from tests.support.talking import user
from tests.trust.world import words_in


class Visit(NamedTuple):
    reach: str
    """`public`, `project`, `scope` (by address), `person` (by user id), or the thing that it names by id."""
    tokens: str = ""
    """The kinds of token that may use it."""
    fields: Callable = lambda at: {}
    effect: Callable = lambda at: None


class At(NamedTuple):
    """Where a request is aimed, and a new sentence that belongs there."""

    person: object
    place: object
    said: str
    thing: str | None


def _addressed(fields=lambda at: {}, effect=lambda at: None, tokens="user"):
    return Visit("scope", tokens, lambda at: at.place.address | fields(at), effect)


def _learn(at):
    at.place.holds(at.said)


def _empty(at):
    at.person.empty(at.place)


def _rewrite(at):
    at.place.facts -= at.person.memory_words
    at.person.memory_words = words_in(at.said)
    _learn(at)


def _lose(*kinds):
    return lambda at: at.person.lose(*kinds)


def _lose_memory(at):
    at.person.lose_memory()


def _erase_person(at):
    _empty(at)
    at.person.lose("session", "smith", "run", "token", "user_token", "smith_token")


def _query(at):
    return {"query": "What do I collect?", "threshold": 0, "topK": 100}


def _mem0_query(at):
    return {"filters": {"user_id": at.person.id}, "query": "What do I collect?", "threshold": 0}


def _recalling(at):
    return {**at.place.address, "threshold": 0, "write": False}


def _setting(at):
    return {"extractionPrompt": None}


_PROJECT_READS = """/v1/agents /v1/smiths /v1/ping /v1/entities /v1/memory/scopes /v1/memory/jobs
/v1/memory/writes /v1/memory/settings /v1/memory/usage /v1/tenant/project /v1/tenant/keys"""
_PAGES = "/health /console /console/{folder}/{file} /docs /openapi.json"

VISITS = {
    **{f"GET {path}": Visit("public") for path in _PAGES.split()},
    **{f"GET {path}": Visit("project") for path in _PROJECT_READS.split()},
    "PATCH /v1/memory/settings": Visit("project", fields=_setting),
    "GET /api/projects/{projectId}/memory/settings": Visit("project_id"),
    "PATCH /api/projects/{projectId}/memory/settings": Visit("project_id", fields=_setting),
    "PUT /v1/tenant/model_keys/{provider}": Visit("project", fields=lambda at: {"api_key": "sk-own-key"}),
    "DELETE /v1/tenant/model_keys/{provider}": Visit("project"),
    "POST /v1/tenant/keys": Visit("project"),
    "DELETE /v1/tenant/keys/{id}": Visit("key", effect=_lose("key")),
    "POST /v1/tenant/tokens": Visit(
        "smith", fields=lambda at: {"smith_id": at.thing, "permissions": ["runs:read"]}
    ),
    "DELETE /v1/tenant/tokens/{id}": Visit("token", effect=_lose("token")),
    "GET /v1/memory/audit": _addressed(tokens=""),
    "GET /v1/memory/scopes/summary": _addressed(tokens=""),
    # Memories
    "POST /v1/memory/write": _addressed(lambda at: {"content": at.said}, _learn),
    "POST /v1/memory/write/batch": _addressed(lambda at: {"memories": [{"content": at.said}]}, _learn),
    "POST /v1/memory/remember": _addressed(lambda at: {"user": at.said}, _learn),
    "POST /v1/memory/messages": _addressed(lambda at: {"messages": [{"content": at.said}]}),
    "POST /v1/memory/import": Visit(
        "scope", fields=lambda at: {"records": [{**at.place.address, "content": at.said}]}, effect=_learn
    ),
    "POST /v1/memory/search": _addressed(_query),
    "POST /v1/memory/recall": _addressed(_query),
    "POST /v1/memory/recall/explain": _addressed(_query, tokens=""),
    "GET /v1/memory/list": _addressed(),
    "GET /v1/memory/forget-suggestions": _addressed(lambda at: {"minIdleDays": 0}),
    "POST /v1/memory/export": _addressed(),
    "POST /v1/memory/exports": _addressed(),
    "POST /v1/memory/forget": _addressed(effect=_empty),
    "POST /v1/memory/graph": _addressed(lambda at: {"user": at.said}),
    "GET /v1/memory/graph": _addressed(lambda at: {"entity": "figurines"}),
    "GET /v1/memory/graph/map": _addressed(),
    "GET /v1/memory/entities": _addressed(),
    "GET /v1/memory/{id}": Visit("memory", "user"),
    "GET /v1/memory/{id}/history": Visit("memory", "user"),
    "DELETE /v1/memory/{id}": Visit("memory", "user", effect=_lose_memory),
    "GET /v1/memory/jobs/{jobId}": Visit("job", "user smith"),
    "GET /v1/memory/writes/{requestId}": Visit("receipt", "user"),
    "POST /v1/memory/people/export": Visit("person", fields=lambda at: {"userId": at.person.id}),
    "POST /v1/memory/people/forget": Visit("person", "", lambda at: {"userId": at.person.id}, _erase_person),
    # Chat
    "POST /v1/chat/completions": Visit(
        "scope", "user", lambda at: {"messages": [user(at.said)], "memory": _recalling(at)}
    ),
    "POST /v1/sessions": Visit("project", "user"),
    "GET /v1/sessions/{id}": Visit("session", "user"),
    "POST /v1/sessions/{id}/turns": Visit("session", "user", lambda at: {"input": "Hello"}),
    "DELETE /v1/sessions/{id}": Visit("session", "user", effect=_lose("session")),
    # Smiths
    "POST /v1/agents": Visit("project", fields=lambda at: {"name": at.said}),
    "GET /v1/agents/{id}": Visit("agent"),
    "PATCH /v1/agents/{id}": Visit("agent", fields=lambda at: {"name": at.said}),
    "DELETE /v1/agents/{id}": Visit("agent", effect=_lose("agent")),
    "POST /v1/smiths": Visit("person", fields=lambda at: {"external_id": at.person.id}),
    "GET /v1/smiths/{id}": Visit("smith"),
    "PATCH /v1/smiths/{id}": Visit("smith", fields=lambda at: {"display_name": at.said}),
    "DELETE /v1/smiths/{id}": Visit("smith", effect=_lose("smith", "run", "smith_token")),
    "GET /v1/smiths/{id}/memory": Visit("smith", "smith"),
    "PUT /v1/smiths/{id}/memory": Visit("smith", "smith", lambda at: {"content": at.said}),
    "POST /v1/smiths/{id}/memory/recall": Visit("smith", "smith", _query),
    "GET /v1/smiths/{id}/memory/observations": Visit("smith", "smith"),
    "POST /v1/smiths/{id}/exports": Visit("smith", "smith"),
    "GET /v1/smiths/{id}/usage": Visit("smith", "smith"),
    "POST /v1/smiths/{id}/runs": Visit("smith", "smith", lambda at: {"input": [user(at.said)]}),
    "GET /v1/smiths/{id}/runs": Visit("smith", "smith"),
    "GET /v1/smiths/{id}/runs/{runId}": Visit("smith", "smith"),
    # Mem0's client
    "POST /v3/memories/add": Visit(
        "person", "", lambda at: {"user_id": at.person.id, "messages": [user(at.said)]}, _learn
    ),
    "POST /v3/memories/search": Visit("person", fields=_mem0_query),
    "POST /v3/memories": Visit("person", fields=_mem0_query),
    "GET /v1/event/{eventId}": Visit("event"),
    "GET /v1/memories/{id}": Visit("memory"),
    "GET /v1/memories/{id}/history": Visit("memory"),
    "PUT /v1/memories/{id}": Visit("memory", "", lambda at: {"text": at.said}, _rewrite),
    "PUT /v1/batch": Visit(
        "memory", "", lambda at: {"memories": [{"memory_id": at.thing, "text": at.said}]}, _rewrite
    ),
    "DELETE /v1/memories/{id}": Visit("memory", effect=_lose_memory),
    "DELETE /v1/batch": Visit("memory", "", lambda at: {"memories": [{"memory_id": at.thing}]}, _lose_memory),
    "DELETE /v1/memories": Visit("person", "", lambda at: {"user_id": at.person.id}, _empty),
    "DELETE /v2/entities/{type}/{name}": Visit("person", effect=_empty),
}
