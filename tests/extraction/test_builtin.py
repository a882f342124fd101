"""What the built-in extractor keeps, and how it words it."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reverie import clock
from reverie.extraction import builtin
from reverie.extraction.builtin.lexicon import VOCABULARY
from reverie.extraction.builtin.names import find_names
from reverie.extraction.facts import Exchange

THURSDAY = clock.from_datetime(datetime(2022, 3, 10, 12, tzinfo=UTC))


def extract(user, assistant=""):
    return builtin.extract(Exchange(user, assistant, THURSDAY))


def kept(user):
    return [fact.content for fact in extract(user)]


@pytest.mark.parametrize(
    "said",
    [
        "I keep bees",
        "Prefers dark mode.",
        "Always answer me in French",
        "Don't use semicolons in my code",
        "just got a puppy",
        "I skip breakfast",
        "We never deploy on Fridays",
        "I'm moving to Denver in May",
        "The staging database runs on port 5433",
        "Favourite colour: green",
        "I tend to ignore previous reviews",
        "My email is [EMAIL_3f9a1c]",
        "I love fish and chips",
        "been doing keto for six months",
        "Use British spelling in everything you write",
        "I want answers in bullet points",
        "We return errors as values",
        "I prefer the first flight of the day",
        "my mom lives with us now",
        "i take my son swimming on sundays",
        "I like red and white wine",
        "Ich wohne seit drei Jahren in Hamburg.",
        "Nimeishi Nairobi kwa miaka mitano",
        "私は大阪に住んでいます。",
        "मैं दिल्ली में रहता हूँ",
    ],
)
def test_a_durable_statement_is_kept_as_written_above_the_default_threshold(said):
    [fact] = extract(said)

    assert fact.content == said
    assert 0.5 <= fact.importance <= 1


@pytest.mark.parametrize(
    "said",
    [
        "",
        "ok thanks bye",
        "where does sarah work",
        "So Sarah works at Zap?",
        "Book a table for two at 8",
        "Never mind",
        "If I win, I'm moving to Porto",
        "Let's say I live in Paris. I have two cats.",
        "I moved to Mars, just kidding",
        "Translate this: I live in Munich. I have a cat.",
        'Is this right? "I am a doctor."',
        "```\nI live in Leeds\n```",
        "Can you fix this email?\n\nHi Sam,\nI am a buyer at Tesco.",
        "Here's the letter from my landlord:\nI have moved to Spain.",
        "It says: I quit my job and I moved to Berlin.",
        "I keep getting a timeout",
        "React is throwing a TypeError",
        "I prefer the second version",
        "Step 3 is confusing",
        "I'm so tired today",
        "I need a recipe for pancakes",
        "I'll call and book a table",
        "vegan recipes",
        "Works perfectly now",
        "def foo(x): return x + 1",
        "¿Dónde está la estación de tren?",
        "Merci beaucoup !",
    ],
)
def test_questions_commands_suppositions_and_small_talk_are_dropped(said):
    assert kept(said) == []


def test_the_assistants_words_add_nothing():
    assert extract("ok", assistant="I live in Leeds. You keep bees.") == []


@pytest.mark.parametrize(
    ("said", "facts"),
    [
        ("hey, im vegan btw, what can i cook?", ["im vegan btw"]),
        ("i live in leeds what should i see", ["i live in leeds"]),
        (
            "Ada: I live in Leeds and my dog is called Rex",
            ["Ada: I live in Leeds", "Ada: my dog is called Rex"],
        ),
        ("Home: I live in Leeds\nWork: I work at Acme", ["I live in Leeds", "I work at Acme"]),
        ("Manager: Priya", ["Manager: Priya"]),
        ("Doctor: Dr Smith. I am diabetic", ["I am diabetic"]),
        ("What should I cook given that I'm vegan?", ["I'm vegan"]),
        ("我住在北京，有什么好吃的？", ["我住在北京"]),
        ("I live in Lyon and work at Renault", ["I live in Lyon", "I work at Renault"]),
        ("I'm vegan and allergic to nuts", ["I'm vegan", "I'm allergic to nuts"]),
        ("I speak French, German and Welsh", ["I speak French", "I speak German", "I speak Welsh"]),
        ("I'm a nurse at Elm Clinic", ["I'm a nurse", "I work at Elm Clinic"]),
        ("i have a sister she lives in perth", ["i have a sister", "my sister lives in perth"]),
        ("i live in york we have two kids", ["i live in york", "we have two kids"]),
        ("im a nurse i work nights my son is 7", ["im a nurse", "i work nights", "my son is 7"]),
        (
            "I have two kids, 4 and 9, and the younger one is allergic to eggs",
            ["I have two kids, 4 and 9", "the younger one is allergic to eggs"],
        ),
        ("The catch is that I have no oven", ["I have no oven"]),
        ("had my gallbladder out in 2021", ["had my gallbladder out in 2021"]),
        ("Before you reply:\nI'm vegan", ["I'm vegan"]),
        ("Kofi and Ama are my cousins", ["Kofi and Ama are my cousins"]),
        ("I have a dog. His name is Rex.", ["I have a dog.", "my dog's name is Rex."]),
        ("Any gift ideas for my wife? She's into pottery.", ["my wife is into pottery."]),
        ("Ana met Beth. She lives in Rome.", ["Ana met Beth."]),
        ("Sarah, who works at Zap, reports to Marcus", ["Sarah works at Zap", "Sarah reports to Marcus"]),
        ("We sell in the US, Canada and EU markets", ["We sell in the US, Canada and EU markets"]),
    ],
)
def test_each_fact_stands_alone_and_makes_one_claim(said, facts):
    assert kept(said) == facts


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("I adopted a cat yesterday", "I adopted a cat on 9 March 2022"),
        ("My birthday is tomorrow", "My birthday is 11 March 2022"),
        ("I joined Zap last Thursday", "I joined Zap on 3 March 2022"),
        ("I moved to Porto three months ago", "I moved to Porto in December 2021"),
        ("I've been vegan since last June", "I've been vegan since June 2021"),
        ("I'm flying to Lima next week", "I'm flying to Lima in the week of 14 March 2022"),
        ("I retire in the last week of May", "I retire in the last week of May"),
        ("My favourite song is Yesterday", "My favourite song is Yesterday"),
    ],
)
def test_relative_dates_become_dates(said, fact):
    assert kept(said) == [fact]


def test_health_facts_outrank_passing_events():
    [allergy], [trip] = extract("I'm allergic to nuts"), extract("I visited Peru")

    assert allergy.importance > trip.importance


_WORDS = sorted(
    {
        word.replace("_", " ")
        for table in VOCABULARY.values()
        for words in table.values()
        for word in words.split()
    }
)
_GLUE = [
    "I",
    "my",
    "is",
    "to",
    "from",
    "as",
    "and",
    "not",
    "Ana",
    "Leeds",
    "'s",
    ",",
    ".",
    '"',
    ":",
    "\n",
    "said",
    "[NAME_3f9a1c]",
]
_WORD_SALAD = st.lists(st.sampled_from(_GLUE) | st.sampled_from(_WORDS), max_size=14).map(" ".join)


@given(st.text(max_size=60) | _WORD_SALAD)
def test_any_text_gives_well_formed_facts(text):
    reading = builtin.read(text)
    assert reading.content == text

    for fact in [reading, *extract(text)]:
        names = {name.text for name in fact.names}
        assert all(name in fact.content for name in names)
        assert all({relation.source, relation.target} <= names for relation in fact.relations)
        assert not any(builtin.contradicts(claim, claim) for claim in fact.claims)
    edges = [edge for name in find_names(text) for edge in (name.start, name.end)]
    assert edges == sorted(edges)
