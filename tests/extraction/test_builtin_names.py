"""The names and relations that the built-in extractor finds."""

import pytest

from reverie.extraction import builtin
from reverie.extraction.builtin.names import find_names


def people(text):
    return [text[name.start : name.end] for name in find_names(text) if name.type == "person"]


@pytest.mark.parametrize(
    "name",
    [
        "Priya",
        "Mark",
        "Grace",
        "Ruby",
        "Xochitl",
        "Siobhán O'Connor",
        "Mohammed al-Farsi",
        "Иван",
        "محمد",
        "李明",
    ],
)
@pytest.mark.parametrize("text", ["{} is coming to dinner.", "I got a gift for {}.", "This is {}'s desk"])
def test_a_persons_name_is_found_anywhere(text, name):
    assert people(text.format(name)) == [name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my name is mark and i live with sarah smith", ["mark", "sarah smith"]),
        ("Will said hi. Will you come in May?", ["Will"]),
        ("Call Dr. Okonkwo-Bell about J. K. Rowling", ["Okonkwo-Bell", "J. K. Rowling"]),
        ("[NAME_3f9a1c]'s email is [EMAIL_3f9a1c]", ["[NAME_3f9a1c]"]),
        ("我的朋友王伟在北京工作", ["王伟"]),
        ("Send it to Rachel and Anil", ["Rachel", "Anil"]),
        ("Anil is my brother. Pottery is my hobby.", ["Anil"]),
        ("Timestamp and Payload are required. Bitwarden is my password manager.", []),
        ("Our package manager is Homebrew. My brother is Mandeep.", ["Mandeep"]),
        ("We integrate with Twilio and Sendgrid", []),
        ("Dr Whitlock said that Mandeep called", ["Whitlock", "Mandeep"]),
        ("田中さんは医者です", ["田中"]),
        ("Mark it as done. Hope you like Python. I speak French in Paris on Monday.", []),
    ],
)
def test_people_are_told_from_other_words(text, expected):
    assert people(text) == expected


def test_names_are_typed_by_their_words_and_surroundings():
    fact = builtin.read(
        "Noor from Elm Clinic uses Slack for Project Atlas in Leeds, near Gate 14 and Gate 15"
    )

    assert {name.text: name.type for name in fact.names} == {
        "Noor": "person",
        "Elm Clinic": "org",
        "Slack": "product",
        "Project Atlas": "project",
        "Leeds": "place",
        "Gate 14": "place",
        "Gate 15": "place",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("John from Zap called", ["John works_at Zap"]),
        ("sarah works at zap corp", ["sarah works_at zap corp"]),
        ("Noor is a nurse at Elm Clinic", ["Noor works_at Elm Clinic"]),
        ("Sarah and Tom work at Zap", ["Sarah works_at Zap", "Tom works_at Zap"]),
        (
            "Sarah moved to Northwind and now reports to Marcus.",
            ["Sarah works_at Northwind", "Sarah reports_to Marcus"],
        ),
        ("Marcus manages Sarah", ["Sarah reports_to Marcus"]),
        ("Zap Corp's office is Berlin.", ["Zap Corp located_in Berlin"]),
        ("[NAME_3f9a1c] moved to Porto", ["[NAME_3f9a1c] lives_in Porto"]),
        ("Project Atlas depends on Kafka", ["Project Atlas depends_on Kafka"]),
        ("Sarah worked at Zap", ["Sarah worked_at Zap"]),
        ("Sarah doesn't work at Zap", []),
        ("Does Sarah work at Zap?", []),
        ("Sarah's brother works at Zap", []),
        ("I work at Zap", []),
        ("Timestamp is in UTC", []),
    ],
)
def test_relations_join_the_names_of_a_statement(text, expected):
    found = builtin.read(text).relations

    assert [f"{each.source} {each.relation} {each.target}" for each in found] == expected
