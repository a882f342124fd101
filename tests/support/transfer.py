"""Exports, imports and stepwise jobs, as tests use them."""

import json
from contextlib import contextmanager
from unittest import mock

from reverie import worker

_WRITES = {"transact", "write_each", "scrub", "put_part", "join", "delete"}


def started(api, path="exports", **fields):
    return api.post(path, expect=202, **fields)["jobId"]


def download(api, job):
    """The file's lines. The link is followed with no credential."""
    reply = api.host.http.get(job["downloadUrl"])
    assert reply.status_code == 200, reply.text
    return [json.loads(line) for line in reply.content.splitlines()]


def exported(api, path="exports", **fields):
    job = api.wait(f"jobs/{started(api, path, **fields)}")
    assert job["status"] == "success", job
    return download(api, job)


def memories_in(lines):
    return [line for line in lines if line["type"] == "memory"]


def import_all(api, lines, batch=200):
    """The numbers imported and skipped."""
    replies = [api.post("import", records=lines[at : at + batch]) for at in range(0, len(lines), batch)]
    return sum(reply["imported"] for reply in replies), sum(reply["skipped"] for reply in replies)


def portable(lines):
    """What must be the same in two projects' exports: everything, once ids are replaced by positions."""
    memories = sorted(memories_in(lines), key=lambda line: (line["scope"], line["scopeKey"]))
    places = {line["id"]: place for place, line in enumerate(memories)}
    entities = {}

    def entity(entity_id):
        return entities.setdefault(entity_id, len(entities))

    return [
        {
            **line,
            "id": None,
            "formerIds": None,
            "updatedAt": None if line["scope"] == "session" else line["updatedAt"],
            "supersededBy": places.get(line["supersededBy"]),
            "sources": sorted(places[each] for each in line["sources"]),
            "mentions": [{**each, "entity": entity(each["entity"])} for each in line["mentions"]],
            "relations": [
                (entity(each["source"]), each["relation"], entity(each["target"]))
                for each in line["relations"]
            ],
        }
        for line in memories
    ]


def fill(api):
    """Some of everything that a project can hold."""
    api.write("I live in Paris", occurredAt="2020-01-01", metadata={"from": {"app": "crm"}, "n": 1.5})
    api.remember("I work at Initech.", keepMessages=True, threadId="t1", occurredAt="2021-01-01")
    api.write("I live in Berlin", occurredAt="2024-01-01", importance=0.9)
    api.write("I live in Rome", occurredAt="2022-01-01")
    api.write("Plan: basic", key="plan", namespace="billing", expiresAt="2099-01-01")
    api.write("Plan: pro", key="plan", namespace="billing")
    api.remember("I work at Initech.", keepMessages=True, threadId="t2", occurredAt="2022-01-01")
    api.remember("I now work at Globex.", keepMessages=True, occurredAt="2023-01-01")
    api.write_many(["Sarah Chen works at Zap Corp", "John Baker works at Acme Inc", "Mail ada@example.com"])
    api.post("graph", userId="ada", text="Zap Corp is located in Lisbon.")
    api.post("messages", userId="bob", messages=[{"content": "Line one\n\u2028😀 two", "name": "Bob"}])
    api.write("Standup is at nine", scope="workspace", workspaceId="team", userId="ada")
    api.write("The cart holds two books", scope="session", sessionId="s1", userId="bob")
    api.write("The office closes in August", scope="org")


@contextmanager
def jobs_held(host):
    """Jobs that start meanwhile move only by `step`."""
    with mock.patch.object(host.engine.workflows, "start"):
        yield


def step(api, job_id, engine=None):
    return worker.run_step(engine or api.host.engine, api.project_id, job_id)


def finish(api, job_id):
    while not step(api, job_id):
        pass
    return api.get(f"jobs/{job_id}")


class Killed(BaseException):
    pass


class Interrupted:
    """An engine that calls `interrupt` after a number of writes to its table or files."""

    def __init__(self, engine, writes, interrupt):
        self._engine, self.writes_left, self._interrupt = engine, writes, interrupt
        self.store, self.files = _Watched(engine.store, self._wrote), _Watched(engine.files, self._wrote)

    def __getattr__(self, name):
        return getattr(self._engine, name)

    def _wrote(self):
        self.writes_left -= 1
        if self.writes_left == 0:
            self._interrupt()


class _Watched:
    def __init__(self, adapter, wrote):
        self._adapter, self._wrote = adapter, wrote

    def __getattr__(self, name):
        method = getattr(self._adapter, name)

        def watched(*arguments):
            method(*arguments)
            self._wrote()

        return watched if name in _WRITES else method


def kill():
    raise Killed


def run_interrupted(api, job_id, writes, interrupt=kill):
    """Runs the job until it ends or is killed, and returns whether the interruption came."""
    engine = Interrupted(api.host.engine, writes, interrupt)
    try:
        while not step(api, job_id, engine):
            pass
    except Killed:
        pass
    return engine.writes_left <= 0


def stored_files(host):
    if host.name == "aws":
        return host.files()
    return {
        str(path): path.read_bytes() for path in (host.engine.folder / "exports").rglob("*") if path.is_file()
    }


def files_of(host, job_id):
    return [name for name in stored_files(host) if job_id in name]
