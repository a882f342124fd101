"""Every route that changes a person's memories. The canary and the fault harness both run them all.

Each takes the text to put in every free-text field, sets up what it needs, and gives the request to send.
"""

from typing import NamedTuple

from tests.support.talking import Smith, user

PERSON = "person-5e1f"
ADDRESS = {"userId": PERSON}
MEM0_ADDRESS = {"user_id": PERSON}
SHARED = {"scope": "workspace", "workspaceId": "team", **ADDRESS}
_PARAMETERS = ("id", "type", "name")


class Sent(NamedTuple):
    route: str
    fields: dict
    ids: tuple = ()

    def send(self, api, **headers):
        method, template = self.route.split()
        names = [name for name in _PARAMETERS if f"{{{name}}}" in template]
        path = template.format(**dict(zip(names, self.ids, strict=True)))
        is_query = method == "DELETE" and path != "/v1/batch"
        return api.send(method, path, headers=headers, **{"params" if is_query else "json": self.fields})


STORING, ERASING = {}, {}


def _among(table):
    return lambda path: table.setdefault(path.__name__, path)


def _labelled(said):
    return {"metadata": {"note": said, said: [said]}}


def _memory(api, said):
    api.write("My plan is basic.", key="plan", **ADDRESS)
    return api.write(said, key="plan", **ADDRESS)["id"]


def _smith(api, **fields):
    return Smith(api, external_id=PERSON, **fields)


@_among(STORING)
def write(api, said):
    return Sent("POST /v1/memory/write", {**ADDRESS, "content": said, "key": said, **_labelled(said)})


@_among(STORING)
def supersede(api, said):
    api.write("My plan is basic.", key="plan", **SHARED)
    return Sent("POST /v1/memory/write", {**SHARED, "content": said, "key": "plan"})


@_among(STORING)
def batch_too_large_for_one_transaction(api, said):
    memories = [{"content": f"Gate {number} is at Zap Corp."} for number in range(24)]
    return Sent("POST /v1/memory/write/batch", {**ADDRESS, "memories": [{"content": said}, *memories]})


@_among(STORING)
def remember(api, said):
    fields = {"user": said, "assistant": said, "keepMessages": True, "extract": {"prompt": said}}
    return Sent("POST /v1/memory/remember", {**ADDRESS, **fields})


@_among(STORING)
def remember_later(api, said):
    sent = remember(api, said)
    return sent._replace(fields={**sent.fields, "async": True})


@_among(STORING)
def messages(api, said):
    address = {"scope": "session", "sessionId": "visit", **ADDRESS}
    return Sent("POST /v1/memory/messages", {**address, "messages": [{"content": said, "name": said}]})


@_among(STORING)
def graph(api, said):
    return Sent("POST /v1/memory/graph", {**ADDRESS, "user": said})


@_among(STORING)
def import_lines(api, said):
    line = {**ADDRESS, "id": "elsewhere-1", "content": said, "key": said, **_labelled(said)}
    return Sent("POST /v1/memory/import", {"records": [line]})


@_among(STORING)
def export_file(api, said):
    _memory(api, said)
    return Sent("POST /v1/memory/exports", {"all": True})


@_among(STORING)
def export_person(api, said):
    _memory(api, said)
    return Sent("POST /v1/memory/people/export", ADDRESS)


@_among(STORING)
def chat(api, said):
    memory = {**ADDRESS, "keepMessages": False}
    return Sent("POST /v1/chat/completions", {"messages": [user(said)], "memory": memory, "stream": True})


@_among(STORING)
def open_session(api, said):
    return Sent("POST /v1/sessions", {})


@_among(STORING)
def session_turn(api, said):
    session = api.post("/v1/sessions", **_labelled(said))["id"]
    fields = {"input": said, "instructions": said, "memory": ADDRESS}
    return Sent("POST /v1/sessions/{id}/turns", fields, (session,))


@_among(STORING)
def create_smith(api, said):
    return Sent("POST /v1/smiths", {"external_id": PERSON, "display_name": said, **_labelled(said)})


@_among(STORING)
def edit_smith(api, said):
    return Sent("PATCH /v1/smiths/{id}", {"display_name": said, **_labelled(said)}, (_smith(api).id,))


@_among(STORING)
def put_document(api, said):
    return Sent("PUT /v1/smiths/{id}/memory", {"content": said}, (_smith(api).id,))


@_among(STORING)
def run(api, said):
    fields = {"input": [user(said)], "thread_id": "main", **_labelled(said)}
    return Sent("POST /v1/smiths/{id}/runs", fields, (_smith(api).id,))


@_among(STORING)
def export_smith(api, said):
    smith = _smith(api)
    smith.put(said)
    return Sent("POST /v1/smiths/{id}/exports", {}, (smith.id,))


@_among(STORING)
def mem0_add(api, said):
    fields = {"messages": [user(said)], "custom_instructions": said, **_labelled(said)}
    return Sent("POST /v3/memories/add", {**MEM0_ADDRESS, "agent_id": "coach", **fields})


@_among(STORING)
def mem0_update(api, said):
    return Sent("PUT /v1/memories/{id}", {"text": said, **_labelled(said)}, (_memory(api, "I row."),))


@_among(STORING)
def mem0_batch_update(api, said):
    return Sent("PUT /v1/batch", {"memories": [{"memory_id": _memory(api, "I row."), "text": said}]})


@_among(ERASING)
def forget(api, said):
    _memory(api, said)
    return Sent("POST /v1/memory/forget", ADDRESS)


@_among(ERASING)
def delete(api, said):
    return Sent("DELETE /v1/memory/{id}", {}, (_memory(api, said),))


@_among(ERASING)
def forget_person(api, said):
    _memory(api, said)
    api.write(said, **SHARED)
    _smith(api).put(said)
    return Sent("POST /v1/memory/people/forget", ADDRESS)


@_among(ERASING)
def delete_session(api, said):
    session = api.post("/v1/sessions", **_labelled(said))["id"]
    api.send("POST", f"/v1/sessions/{session}/turns", json={"input": said})
    return Sent("DELETE /v1/sessions/{id}", {}, (session,))


@_among(ERASING)
def delete_smith(api, said):
    smith = _smith(api, **_labelled(said))
    smith.run(said)
    return Sent("DELETE /v1/smiths/{id}", {}, (smith.id,))


@_among(ERASING)
def mem0_delete(api, said):
    return Sent("DELETE /v1/memories/{id}", {}, (_memory(api, said),))


@_among(ERASING)
def mem0_delete_all(api, said):
    _memory(api, said)
    return Sent("DELETE /v1/memories", MEM0_ADDRESS)


@_among(ERASING)
def mem0_batch_delete(api, said):
    return Sent("DELETE /v1/batch", {"memories": [{"memory_id": _memory(api, said)}]})


@_among(ERASING)
def mem0_delete_user(api, said):
    _memory(api, said)
    return Sent("DELETE /v2/entities/{type}/{name}", {}, ("user", PERSON))


def questions(api, said):
    """Routes that take text and must keep none of it."""
    yield from (Sent(f"POST /v1/memory/{name}", {**ADDRESS, "query": said}) for name in _SEARCHES)
    yield Sent("POST /v1/memory/export", ADDRESS)
    yield Sent("POST /v3/memories/search", {"filters": MEM0_ADDRESS, "query": said})
    yield Sent("POST /v3/memories", {"filters": MEM0_ADDRESS, "metadata": {"note": said}})
    yield Sent("POST /v1/smiths/{id}/memory/recall", {"query": said}, (_smith(api).id,))


_SEARCHES = ("search", "recall", "recall/explain")
CONFIGURATION = ("/v1/tenant/", "/v1/agents", "/v1/memory/settings", "/api/projects/")
"""Paths that hold the project's own configuration, and nobody's memories."""
