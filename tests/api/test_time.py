"""Supersession, history and `asOf`."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.host import at_once
from tests.support.integrity import assert_consistent

CITIES = ["Leeds", "Porto", "Oslo"]


def day(number):
    return f"2024-01-{number:02}"


def test_a_key_supersedes_and_history_keeps_every_version(api):
    plans = ["Plan: free.", "Plan: pro.", "Plan: team."]
    ids = [api.write(plan, key="plan", occurredAt=day(n))["id"] for n, plan in enumerate(plans, 1)]
    assert api.listed() == api.found("plan") == ["Plan: team."]
    assert api.get("usage")["stored"]["used"] == 1
    for memory_id in ids:
        versions = api.get(f"{memory_id}/history")["versions"]
        assert [each["content"] for each in versions] == plans
        assert [each["validTo"] for each in versions] == [each["occurredAt"] for each in versions[1:]] + [
            None
        ]


def test_a_backdated_fact_takes_its_place_in_the_past(api):
    api.write("Plan: team.", key="plan", occurredAt=day(20))
    api.write("Plan: free.", key="plan", occurredAt=day(1))
    api.write("Plan: pro.", key="plan", occurredAt=day(10))
    assert api.listed() == ["Plan: team."]
    assert [api.found("plan", asOf=day(n)) for n in (9, 10, 20)] == [
        ["Plan: free."],
        ["Plan: pro."],
        ["Plan: team."],
    ]
    assert api.found("plan", asOf="2023-12-31") == []
    api.post("search", userId="ada", query="plan", asOf="last week", expect=400)


def test_writers_racing_for_one_key_leave_one_current_fact(api):
    at_once(lambda n: api.write(f"Plan {n}.", key="plan", occurredAt=day(n + 1)), 8)
    assert api.listed() == ["Plan 7."]
    assert len(api.get(api.search("plan")[0]["id"] + "/history")["versions"]) == 8
    assert_consistent(api)


def test_a_kept_message_whose_fact_was_superseded_shows_only_in_the_past(api):
    api.remember("I rent in Leeds.", keepMessages=True, occurredAt=day(1))
    api.remember("I moved to Porto.", keepMessages=True, occurredAt=day(10))
    assert not any("Leeds" in text for text in api.found("Leeds", threshold=0))
    assert {hit["kind"] for hit in api.search("Leeds", asOf=day(5))} == {"fact", "message"}


@settings(max_examples=20)
@given(
    history=st.lists(st.tuples(st.integers(1, 6), st.sampled_from(CITIES)), min_size=2, max_size=7),
    by_key=st.booleans(),
)
def test_as_of_agrees_with_a_simple_reference_over_any_history(host, history, by_key):
    api = host.new_project()
    for number, city in history:
        api.write(f"I live in {city}.", occurredAt=day(number), key="home" if by_key else None)

    def reference(number):
        so_far = [(at, order, city) for order, (at, city) in enumerate(history) if at <= number]
        return [f"I live in {max(so_far)[2]}."] if so_far else []

    for number in range(1, 7):
        assert api.found("where do I live", asOf=day(number), threshold=0) == reference(number)
    assert api.listed() == reference(6)
    assert_consistent(api)
