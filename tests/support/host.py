"""What a test sees of a running service, whichever host it is."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from reverie.local.engine import builtin_embedder
from reverie.models.catalog import Catalog
from reverie.tenancy.projects import create_project
from reverie.tenancy.settings import update_terms
from reverie.tenancy.tenant import act_for


class Host:
    """`engine` is the one that serves `url`, in this process."""

    name = ""

    def __init__(self, engine, url):
        self.engine = engine
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)

    def new_project(self, org="acme", **terms):
        project, key = create_project(self.engine.store, "test", org)
        api = Api(self, project.id, key)
        if terms:
            update_terms(api.tenant, terms)
        return api

    def configure(self, **env):
        """Sets the operator's model settings, such as REVERIE_MODEL, until the test ends."""
        self.engine.catalog = Catalog.from_env(env, builtin_embedder)

    def reset(self):
        self.configure()

    def settle(self):
        """Does now what the host would do within seconds: count recalls, index, and upkeep."""
        raise NotImplementedError

    def rows(self, project_id):
        """Every stored `Row` in the project's partitions."""
        raise NotImplementedError


class Api:
    """Calls with one credential. A path with no leading slash is under /v1/memory/."""

    def __init__(self, host, project_id, key):
        self.host = host
        self.project_id = project_id
        self.key = key

    @property
    def tenant(self):
        return act_for(self.host.engine, self.project_id)

    def send(self, method, path, *, headers=None, **options):
        path = path if path.startswith("/") else f"/v1/memory/{path}"
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.host.http.request(method, path, headers=headers, **options)

    def call(self, method, path, /, *, expect=None, headers=None, **fields):
        """The reply's JSON. Its status must be `expect`, or else a success."""
        where = "params" if method in ("GET", "DELETE") else "json"
        reply = self.send(method, path, headers=headers, **{where: fields})
        assert reply.status_code == expect if expect else reply.is_success, (
            f"{reply.status_code} {reply.text}"
        )
        return reply.json() if reply.content else None

    def get(self, path, /, **fields):
        return self.call("GET", path, **fields)

    def post(self, path, /, **fields):
        return self.call("POST", path, **fields)

    def delete(self, path, /, **fields):
        return self.call("DELETE", path, **fields)

    def change_settings(self, **fields):
        return self.call("PATCH", "settings", **fields)

    def with_token(self, **fields):
        return Api(self.host, self.project_id, self.post("/v1/tenant/tokens", **fields)["token"])

    def write(self, content, **fields):
        return self.post("write", content=content, **_addressed(fields))

    def write_many(self, contents, **fields):
        batches = [contents[start : start + 50] for start in range(0, len(contents), 50)]
        replies = [
            self.post("write/batch", memories=[{"content": each} for each in batch], **_addressed(fields))
            for batch in batches
        ]
        return [fact for reply in replies for fact in reply["written"]]

    def remember(self, user, **fields):
        return self.post("remember", user=user, **_addressed(fields))

    def search(self, query, **fields):
        return self.post("search", query=query, **_addressed(fields))["results"]

    def found(self, query, **fields):
        return [hit["content"] for hit in self.search(query, **fields)]

    def listed(self, **fields):
        """The contents of every current fact, newest first."""
        contents, cursor = [], ""
        while cursor is not None:
            page = self.get("list", limit=100, cursor=cursor, **_addressed(fields))
            contents += [memory["content"] for memory in page["memories"]]
            cursor = page["nextCursor"]
        return contents

    def forget(self, **fields):
        return self.post("forget", **_addressed(fields))

    def wait(self, path):
        """Polls a job or a receipt until it ends."""
        return eventually(lambda: (reply := self.get(path))["status"] != "pending" and reply)


def _addressed(fields):
    return fields if "scope" in fields else {"userId": "ada", **fields}


def eventually(check, seconds=120):
    give_up_at = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.02)
    return result


def at_once(work, count):
    """Runs `work(0)` … `work(count - 1)` on threads that start together, and returns their results."""
    start = threading.Barrier(count)

    def run(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))
