"""Every route is called by every kind of caller, in a random order, and compared with a simple model."""

import random
from itertools import product
from urllib.parse import quote

import pytest

from reverie.api.table import all_routes
from tests.support.integrity import assert_consistent
from tests.trust.visits import VISITS, At
from tests.trust.world import IDS, ORGS, SCOPES, places_in, populate, words_in

BY_NAME = ("public", "project", "scope", "person")
"""These follow the credential to its own project. Everything else is named by an id."""
CALLERS = [
    *product(["key"], ["same", "twin"]),
    *product(["user", "smith"], ["same", "twin", "neighbour"]),
]
"""A twin has the same id in another project, and a neighbour a similar id in the same one."""
FETCHED_AT = {
    "memory": "{}",
    "receipt": "writes/{}",
    "job": "jobs/{}",
    "session": "/v1/sessions/{}",
    "agent": "/v1/agents/{}",
    "smith": "/v1/smiths/{}",
}


def test_every_route_has_a_visit():
    assert VISITS.keys() == {f"{route.method} {route.path}" for route in all_routes()}


def refusal(visit, credential, holder, at):
    """The status that the model expects, or None for a success."""
    if visit.reach == "public":
        return None
    if credential == "key":
        return None if holder.api is at.person.api else 404
    if credential not in visit.tokens:
        return 403
    if visit.reach == "project":
        return None
    if visit.reach == "scope":
        return None if at.place is holder.home else 403
    if credential == "smith":
        return 404 if visit.reach == "job" else None if holder is at.person else 403
    return None if holder is at.person else 404


class Run:
    def __init__(self, host, provider, seed):
        self.rows, self.provider, self.random = populate(host), provider, random.Random(seed)

    def step(self, route, credential, relation):
        visit = VISITS[route]
        project, column = self.random.randrange(len(ORGS)), self.random.randrange(len(IDS))
        twin_project = (project + self.random.randrange(1, len(ORGS))) % len(ORGS)
        holder = self.rows[project][column]
        named_project = twin_project if relation == "twin" and visit.reach not in BY_NAME else project
        person = self.rows[named_project][column - 1 if relation == "neighbour" else column]
        is_anywhere = visit.reach == "scope" and (credential == "key" or relation == "twin")
        place = person.places[self.random.choice([*SCOPES])] if is_anywhere else person.home
        at = At(
            person, place, place.sentence(), None if visit.reach in BY_NAME else person.thing(visit.reach)
        )
        caller = holder.api if credential == "key" else holder.thing(f"{credential}_token")

        reply, shown = self._send(route, caller, at)
        where = f"{route} by a {credential} ({relation}) at {place.address}: {reply.text[:300]}"
        if status := refusal(visit, credential, holder, at):
            assert (reply.status_code, shown) == (status, set()), where
            return
        assert reply.is_success, where
        assert shown <= self._visible(route, at, self.rows[project]), where
        visit.effect(at)
        self._compare(person, place)

    def _send(self, route, caller, at):
        """The reply, and the places whose words reached the caller, a file or the model."""
        method, template = route.split()
        ids = dict.fromkeys(["id", "jobId", "requestId", "eventId", "projectId"], at.thing)
        ids |= {"provider": "openai", "type": "user", "name": quote(at.person.id, safe="")}
        ids |= {"folder": "lib", "file": "main.js", "runId": "{runId}" in template and at.person.thing("run")}
        carrier = "params" if method == "GET" or route == "DELETE /v1/memories" else "json"
        fields = VISITS[route].fields(at)
        self.provider.requests.clear()
        reply = caller.send(method, template.format(**ids), **{carrier: fields})
        seen = [reply.text]
        if reply.status_code == 202:
            job = caller.wait(f"jobs/{reply.json()['jobId']}")
            seen += [caller.host.http.get(job["downloadUrl"]).text] if job["downloadUrl"] else []
        return reply, places_in(" ".join([*seen, *(each.text for each in self.provider.requests)]))

    def _visible(self, route, at, project):
        if VISITS[route].reach == "project":
            return {place.number for person in project for place in person.places.values()}
        return {at.place.number}

    def _compare(self, person, place):
        assert words_in(" ".join(person.api.listed(**place.address))) == place.facts, place.address

    def compare_everything(self):
        for row in self.rows:
            for person in row:
                for place in person.places.values():
                    self._compare(person, place)
                for kind in FETCHED_AT.keys() & person.things.keys():
                    person.api.get(FETCHED_AT[kind].format(person.things[kind]))
            row[0].api.host.settle()
            assert_consistent(row[0].api)


@pytest.mark.timeout(900)
def test_no_caller_reads_or_changes_what_is_not_theirs(host, provider):
    run, steps = (
        Run(host, provider, seed=host.name),
        [(route, *caller) for route in VISITS for caller in CALLERS],
    )
    for row in run.rows:
        for person in row:
            for place in person.places.values():
                place.holds(person.api.write(place.sentence(), **place.address)["content"])
    run.random.shuffle(steps)
    for step in steps:
        run.step(*step)
    run.compare_everything()
