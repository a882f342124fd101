"""With no model: what is kept, what supersedes what, and how names become a graph."""

from concurrent.futures import ThreadPoolExecutor

import pytest

JANUARY, MID_JANUARY, MARCH = "2025-01-05T09:00:00Z", "2025-01-15T09:00:00Z", "2025-03-05T09:00:00Z"
WORKSPACE = {"scope": "workspace", "workspaceId": "studio"}


@pytest.fixture(params=["remember", "write"])
def say(request, api):
    """Says something through either route, and gives the facts that were stored."""

    def through_route(text, **fields):
        return (
            api.remember(text, **fields)["written"]
            if request.param == "remember"
            else [api.write(text, **fields)]
        )

    return through_route


def graph(api, entity, **fields):
    return api.get("graph", userId="ada", entity=entity, **fields)


def entities(api, **fields):
    return api.get("entities", userId="ada", **fields)["entities"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My preferred language is Python", "I've switched to Rust as my main language"),
        ("Python is my favourite programming language", "My preferred language is now Rust"),
        ("The user's primary language is Python", "User now uses Rust as their main language"),
    ],
)
def test_a_changed_preference_is_current_and_the_old_one_holds_in_its_time(api, say, first, second):
    say(first, occurredAt=JANUARY)
    say(second, occurredAt=MARCH)

    assert api.found("preferred language") == [second]
    assert api.found("preferred language", asOf=MID_JANUARY) == [first]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I rent in Leeds", "I moved to Porto"),
        ("i live in leeds", "just moved to porto"),
        ("I'm based in Leeds", "We've relocated to Porto"),
        ("Lives in Leeds", "The user now lives in Porto"),
    ],
)
def test_a_move_supersedes_the_old_home_and_both_stay_in_history(api, say, first, second):
    say(first)
    [moved] = say(second)

    assert api.listed() == [second]
    versions = api.get(f"{moved['id']}/history")["versions"]
    assert {version["content"] for version in versions} == {first, second}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I enjoy jogging", "I can't stand jogging any more"),
        ("I love to jog", "I hate jogging now"),
        ("Jogging is something I enjoy", "I've grown to hate jogging"),
        ("I'm really into jogging", "I no longer enjoy jogging"),
    ],
)
def test_a_reversal_leaves_only_the_dislike(api, say, first, second):
    say(first)
    say(second)

    assert api.listed() == [second]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Noor is a nurse at Elm Clinic", "Noor runs the book club"),
        ("Noor works at Elm Clinic", "Noor is in charge of the book club"),
        ("I speak French", "I also speak German"),
        ("I'm fluent in French", "I speak German too"),
        ("John works at Zap", "John works at Acme"),
    ],
)
def test_facts_that_can_both_be_true_stay_current(api, say, first, second):
    say(first)
    say(second)

    assert api.listed() == [second, first]


def test_a_change_that_names_what_it_left_can_itself_be_superseded(api, say):
    say("I use Notion")
    say("I switched from Notion to Obsidian")
    say("I stopped using Obsidian")

    assert api.listed() == ["I stopped using Obsidian"]


def test_an_old_move_told_late_does_not_displace_the_present_home(api, say):
    say("I live in Leeds", occurredAt=JANUARY)
    say("I moved to Durham in June 2012", occurredAt=MARCH)

    assert "I live in Leeds" in api.listed()


def test_a_move_dated_in_the_year_it_is_told_supersedes(api, say):
    say("I live in Leeds", occurredAt=JANUARY)
    say("I moved to Porto in February 2025", occurredAt=MARCH)

    assert api.listed() == ["I moved to Porto in February 2025"]


def test_a_move_retires_only_the_home_of_a_compound_sentence(api):
    api.remember("I live in Leeds and keep bees")
    api.remember("I moved to Porto")

    assert api.listed() == ["I moved to Porto", "I keep bees"]


def test_a_written_text_that_says_more_than_one_thing_is_never_retired(api):
    api.write("I live in Leeds and keep bees")
    api.write("I moved to Porto")

    assert api.listed() == ["I moved to Porto", "I live in Leeds and keep bees"]


def test_one_authors_move_leaves_anothers_home_alone(api, say):
    say("I rent in Leeds", userId="ada", **WORKSPACE)
    say("I moved to Porto", userId="bo", **WORKSPACE)

    memories = api.get("list", **WORKSPACE)["memories"]
    assert {(memory["author"], memory["content"]) for memory in memories} == {
        ("ada", "I rent in Leeds"),
        ("bo", "I moved to Porto"),
    }


def test_eight_requests_at_once_store_one_memory_and_use_one_unit_of_quota(api, say):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(say, ["I keep bees"] * 8))

    assert api.listed() == ["I keep bees"]
    assert api.get("usage")["stored"]["used"] == 1


def test_an_assistant_repeating_a_note_adds_nothing(api):
    api.remember("I keep bees")
    replies = ["ok", "OK, thanks!", "yep", "got it", "sounds good"] * 10

    written = [
        api.remember(reply, assistant="You keep bees. I keep that in mind.")["written"] for reply in replies
    ]

    assert not any(written)
    assert api.listed() == ["I keep bees"]


@pytest.mark.parametrize(
    "said", ["I adopted a cat yesterday", "Yesterday we got a cat!", "adopted a cat last night"]
)
def test_yesterday_becomes_a_date(api, said):
    [fact] = api.remember(said, occurredAt="2022-03-10T12:00:00Z")["written"]

    assert "9 March 2022" in fact["content"]


@pytest.mark.parametrize(
    "said",
    [
        "Sarah moved to Northwind and now reports to Marcus.",
        "Sarah joined Northwind. Her manager is Marcus.",
        "Marcus is Sarah's new boss at Northwind",
    ],
)
def test_a_manager_is_one_hop_away(api, say, said):
    say(said)

    [marcus] = [node for node in graph(api, "Sarah")["nodes"] if node["name"] == "Marcus"]
    assert (marcus["hops"], marcus["path"]) == (1, ["reports_to"])


@pytest.mark.parametrize(
    ("job", "office"),
    [
        ("Sarah works at Zap Corp.", "Zap Corp's office is Berlin."),
        ("Sarah is employed by Zap Corp.", "Zap Corp is headquartered in Berlin."),
    ],
)
def test_recall_walks_from_a_person_to_her_employers_office(api, say, job, office):
    say(job)
    say(office)

    hits = api.search("where does Sarah work from?")
    assert [(hit["content"], hit["source"], hit.get("hops")) for hit in hits] == [
        (job, "vector", None),
        (office, "graph", 2),
    ]
    assert [hit["source"] for hit in api.search("where does Sarah work from?", graph=False)] == ["vector"]


@pytest.mark.parametrize(
    "said",
    [
        ("John Smith works at Zap", "John from Zap called"),
        ("John at Zap sent the contract", "John Smith is an engineer at Zap"),
    ],
)
def test_a_short_name_at_the_same_firm_becomes_an_alias(api, say, said):
    for text in said:
        say(text)

    [john] = entities(api, type="person")
    assert {john["name"], *john["aliases"]} == {"John Smith", "John"}


def test_numbered_names_are_separate_nodes(api, say):
    say("My flight leaves from Gate 14")
    say("The lounge is beside Gate 15")

    assert {entity["name"] for entity in entities(api)} == {"Gate 14", "Gate 15"}


@pytest.mark.parametrize(
    "said", [("John works at Zap", "John works at Acme"), ("John from Zap called", "John from Acme called")]
)
def test_two_johns_at_different_firms_are_separate_nodes(api, say, said):
    for text in said:
        say(text)

    assert len(entities(api, type="person")) == 2
