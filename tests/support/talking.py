"""Helpers for tests of chat, sessions and smiths."""

import json
from contextlib import contextmanager

from reverie import clock
from reverie.errors import Unavailable
from tests.support.host import eventually
from tests.support.scripted_model import MODEL

CHAT = "/v1/chat/completions"


def user(text):
    return {"role": "user", "content": text}


def chat(api, text, *, expect=200, **fields):
    fields = {"model": MODEL, "memory": {"userId": "ada"}, **fields}
    return api.post(CHAT, expect=expect, messages=[user(text)], **fields)


def receipt_of(api, reply):
    return api.wait(f"writes/{reply.get('requestId') or reply['memory']['write_request_id']}")


@contextmanager
def streaming(api, path, **body):
    """Leaving the block early hangs up."""
    headers = {"Authorization": f"Bearer {api.key}"}
    with api.host.http.stream("POST", path, json=body, headers=headers) as response:
        assert response.status_code == 200, response.read()
        assert response.headers["content-type"].startswith("text/event-stream")
        yield response


def events(response):
    """(name, data) for each event. OpenAI's have no name."""
    name = None
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, value if value == "[DONE]" else json.loads(value)


def streamed(api, path, **body):
    with streaming(api, path, **body) as response:
        return list(events(response))


def turn(api, session_id, text, **fields):
    return streamed(api, f"/v1/sessions/{session_id}/turns", input=text, **fields)


class Smith:
    def __init__(self, api, smith_id=None, **fields):
        self.api = api
        self.id = smith_id or api.post("/v1/smiths", **fields)["id"]
        self.path = f"/v1/smiths/{self.id}"

    def run(self, text, thread_id="main", **fields):
        messages = [user(text)] if isinstance(text, str) else text
        return self.api.post(f"{self.path}/runs", input=messages, thread_id=thread_id, **fields)

    def stream(self, text, thread_id="main"):
        return streaming(self.api, f"{self.path}/runs", input=[user(text)], thread_id=thread_id, stream=True)

    @property
    def document(self):
        return self.api.get(f"{self.path}/memory")["content"]

    def put(self, content, **options):
        return self.api.call("PUT", f"{self.path}/memory", content=content, **options)

    def recalled(self, query, **fields):
        return [
            hit["content"]
            for hit in self.api.post(f"{self.path}/memory/recall", query=query, **fields)["data"]
        ]

    def listed(self, name, **fields):
        return self.api.get(f"{self.path}/{name}", limit=100, **fields)["data"]

    def with_token(self, *permissions):
        return Smith(self.api.with_token(smith_id=self.id, permissions=permissions), self.id)


def stored_bytes(api):
    """Everything in the project's rows, keys included."""
    rows = api.host.rows(api.project_id)
    return b"\n".join(part for row in rows for part in (*map(str.encode, row.key), row.body))


def after_retries(api, travel, check):
    """Moves the clock past each pause between deliveries until `check` holds."""

    def advanced():
        api.host.settle()
        return check() or travel(5 * clock.MINUTE)

    return eventually(advanced)


def outage(*_, **__):
    raise Unavailable("It cannot be reached.")
