from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reverie.chat.turns import HISTORY_TOKENS, Message, tail
from reverie.memory.block import estimate_tokens
from reverie.models.protocol import Completion
from reverie.models.spend import Spend
from reverie.safety.categories import DEFAULT_CATEGORIES
from reverie.safety.redaction import Redactor
from reverie.smiths.rewriting import rewrite
from tests.support.scripted_model import document

FACTS = ["Diet: vegetarian", "Time zone: CET", "Does not drive", "Has two cats", "住在东京", "Speaks Dutch"]


def rewritten(old, said, reply):
    model = SimpleNamespace(complete=lambda *_, **__: Completion(reply, False, Spend("m", "p")))
    return rewrite(model, Redactor(b"k", DEFAULT_CATEGORIES), old, [Message("user", said)]).content


@pytest.mark.parametrize(
    ("old", "said", "reply", "expected"),
    [
        (
            "Vegetarian",
            "I eat meat now.",
            document("Eats meat", {"Vegetarian": "I eat meat now"}),
            "Eats meat",
        ),
        (
            "Vegetarian",
            "I climb.",
            document("Climbs", {"Vegetarian": "I eat meat now"}),
            "Climbs\nVegetarian",
        ),
        ("Vegetarian", "I climb.", document("Climbs", {"Vegetarian": ""}), "Climbs\nVegetarian"),
        ("Hobbies: chess", "I climb.", document("Hobbies: chess, climbing"), "Hobbies: chess, climbing"),
        (
            "Vegan. Lives in Oslo.",
            "I climb.",
            document("- Vegan\n- Climbs"),
            "- Vegan\n- Climbs\nLives in Oslo.",
        ),
        ("Vegan, lives in Oslo", "Hi", document("Vegan\nLives in Oslo"), "Vegan\nLives in Oslo"),
        ("Does not drive", "I climb.", document("Drives"), "Drives\nDoes not drive"),
        ("Vegan", "I climb.", "Sure!\n```json\n" + document("Vegan\nClimbs") + "\n```", "Vegan\nClimbs"),
        ("Vegan", "I climb.", "Vegan and climbs", None),
        ("Vegan", "I climb.", document("word " * 7000), None),
    ],
)
def test_a_line_goes_only_for_the_users_own_words(old, said, reply, expected):
    assert rewritten(old, said, reply) == expected


@given(st.lists(st.sampled_from(FACTS), unique=True), st.lists(st.sampled_from(FACTS), unique=True))
def test_whatever_a_model_leaves_out_remains(old, kept):
    new = rewritten("\n".join(old), "I climb.", document("\n".join([*kept, "Climbs"])))
    assert sorted(new.splitlines()) == sorted({*old, *kept, "Climbs"})


@given(st.lists(st.tuples(st.text(min_size=1, max_size=5), st.integers(1, 3000)), min_size=1, max_size=25))
def test_history_keeps_its_newest_message_and_its_budget(repeats):
    newest_first = [Message("user", text * times) for text, times in repeats]
    kept = tail(newest_first)
    assert newest_first[0].content.startswith(kept[-1].content.removesuffix("…"))
    assert sum(estimate_tokens(each.content) for each in kept) <= HISTORY_TOKENS
