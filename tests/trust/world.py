"""Projects and people whose ids collide, and a simple model of what each one holds.

Every text that is stored has a word which names its place, so any reply shows whose text it holds.
"""

import re
from itertools import count

from tests.support.talking import user

ORGS = ("acme", "acme", "acme#x")
IDS = ("a", "a#b", "a#b#", "a/b", "a%2Fb", "A", "\u00e1", "a\u0301", "a\u200b", "user:a", "a*", "../a")
"""Each is easily taken for the one before it."""
SCOPES = {"user": "userId", "session": "sessionId", "workspace": "workspaceId", "org": "orgId"}

_WORD = re.compile(r"zq(\d+)x\d+")


def words_in(text):
    return {match[0] for match in _WORD.finditer(text)}


def places_in(text):
    return set(map(int, _WORD.findall(text)))


class Place:
    """One scope key in one project."""

    def __init__(self, number, scope, key):
        self.number, self.scope, self.key = number, scope, key
        self.address = {"scope": scope, SCOPES[scope]: key}
        self.facts = set()
        """The words of its current facts."""
        self._serials = count()

    def sentence(self):
        return f"I collect zq{self.number}x{next(self._serials)} figurines."

    def holds(self, text):
        self.facts |= words_in(text)


class Person:
    """An id in a project, as a user and as the key of each other scope. Its things are made when needed."""

    def __init__(self, api, user_id, numbers):
        self.api, self.id = api, user_id
        self.places = {scope: Place(next(numbers), scope, user_id) for scope in SCOPES}
        self.home = self.places["user"]
        self.things = {}

    def thing(self, kind):
        if kind not in self.things:
            self.things[kind] = getattr(self, f"_make_{kind}")()
        return self.things[kind]

    def lose(self, *kinds):
        for kind in kinds:
            self.things.pop(kind, None)

    def empty(self, place):
        place.facts.clear()
        if place is self.home:
            self.lose("memory")

    def lose_memory(self):
        self.home.facts -= self.memory_words
        self.lose("memory")

    def _stated(self):
        self.home.holds(sentence := self.home.sentence())
        return sentence

    def _make_memory(self):
        self.memory_words = words_in(sentence := self._stated())
        return self.api.write(sentence, userId=self.id)["id"]

    def _make_receipt(self):
        receipt = self.api.remember(self._stated(), userId=self.id, **{"async": True})["requestId"]
        return self.api.wait(f"writes/{receipt}")["requestId"]

    def _make_event(self):
        return self.api.post("/v3/memories/add", messages=[user(self._stated())], user_id=self.id)["event_id"]

    def _make_job(self):
        return self.api.post("exports", userId=self.id)["jobId"]

    def _make_session(self):
        return self.thing("user_token").post("/v1/sessions", metadata={"note": self.home.sentence()})["id"]

    def _make_agent(self):
        return self.api.post("/v1/agents", name=self.home.sentence())["id"]

    def _make_smith(self):
        return self.api.post("/v1/smiths", external_id=self.id, display_name=self.home.sentence())["id"]

    def _make_run(self):
        said = [user(self.home.sentence())]
        return self.api.post(f"/v1/smiths/{self.thing('smith')}/runs", input=said)["id"]

    def _make_key(self):
        return self.api.post("/v1/tenant/keys", name=self.home.sentence())["id"]

    def _make_token(self):
        return self.api.post("/v1/tenant/tokens", scope="user", user_id=self.id)["id"]

    def _make_project_id(self):
        return self.api.project_id

    def _make_user_token(self):
        return self.api.with_token(scope="user", user_id=self.id)

    def _make_smith_token(self):
        everything = ["memories:*", "runs:*", "usage:read"]
        return self.api.with_token(smith_id=self.thing("smith"), permissions=everything)


def populate(host):
    """A row of people for each project."""
    numbers = count()
    return [[Person(api, each, numbers) for each in IDS] for api in map(host.new_project, ORGS)]
