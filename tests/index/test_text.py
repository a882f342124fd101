from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.index.encoding import MAX_PASSAGES, encode, passages, vectors_of
from reverie.index.periods import named_periods
from reverie.index.terms import MAX_QUERY_TERMS, hashed_terms, query_terms, text_terms
from reverie.models.protocol import Embedded
from reverie.scope.records import Memory
from reverie.store.protocol import MAX_ROW_BYTES

NOW = clock.from_datetime(datetime.fromisoformat("2024-06-15"))


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("José's", "jose"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("ＥＲＲ－４０２１", "err-4021"),
        ("ERR4021", "ERR-4021"),
        ("ERR-4021.", "4021"),
        ("studies", "studying"),
        ("children", "child"),
        ("зелёного чая", "зеленый"),
        ("кошка", "кошку"),
        ("$85,000", "85000"),
        ("3rd", "3"),
        ("東京タワーへ行った", "タワー"),
        ("ฉันชอบกาแฟมาก", "กาแฟ"),
        ("मुझे हिन्दी पसंद है", "हिन्दी"),
        ("用Python写代码", "python"),
    ],
)
def test_forms_of_a_word_share_their_terms(written, asked):
    assert query_terms(asked)
    assert set(query_terms(asked)) <= set(text_terms(written))


def test_a_question_loses_its_framing_unless_that_is_all_it_has():
    assert query_terms("What kind of car did I say I wouldn't buy?") == ["car", "buy"]
    assert query_terms("type") == ["type"]


def test_a_long_query_keeps_its_last_words():
    terms = query_terms(" ".join(map(str, range(1000))) + " zebra")
    assert (len(terms), terms[-1]) == (MAX_QUERY_TERMS, "zebra")


@given(st.text())
def test_terms_are_short_and_free_of_whitespace(text):
    assert all(term.split() == [term] and len(term) < 70 for term in text_terms(text))


@given(st.text("ab .\n。", min_size=1, max_size=40), st.integers(1, 1024))
def test_passages_cover_the_text_without_gaps(piece, repeats):
    text = piece * repeats
    spans = passages(text)
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(before[1] == after[0] for before, after in pairwise(spans))
    assert all(0 < end - start < 2600 for start, end in spans)
    assert len(spans) <= MAX_PASSAGES


def test_the_longest_message_fits_a_row_with_two_wide_encodings():
    class Wide:
        def embed(self, texts):
            return Embedded(np.full((len(texts), 3072), 3072**-0.5, np.float32), None)

    memory = Memory(seq=1, content="🙂" * 40_960, created_at=NOW, occurred_at=NOW, metadata={"a": "b" * 8192})
    (encoding,), _ = encode(Wide(), [memory])
    assert len(msgpack.encode(replace(memory, encodings={"old": encoding, "new": encoding}))) < MAX_ROW_BYTES


def test_a_stored_vector_is_close_to_the_embedders(minilm):
    (encoding,), _ = encode(minilm, [Memory(seq=1, content="I keep bees", created_at=0, occurred_at=0)])
    assert vectors_of(encoding)[0] @ minilm.embed(["I keep bees"]).vectors[0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("question", "start", "days"),
    [
        ("on May 8th, 2023", "2023-05-08", 1),
        ("the 8th of May 2023", "2023-05-08", 1),
        ("2023-05-08", "2023-05-08", 1),
        ("in Feb 2024", "2024-02-01", 29),
        ("during 2021", "2021-01-01", 365),
        ("in March", "2024-03-01", 31),
    ],
)
def test_a_named_date_is_a_period(question, start, days):
    first = clock.from_datetime(datetime.fromisoformat(start))
    assert named_periods(question, NOW)[-1] == (first, first + days * clock.DAY)


@pytest.mark.parametrize(
    "question", ["May I ask?", "June called", "order 2023", "31 February 2023", "2023-13-01"]
)
def test_other_words_and_impossible_dates_name_no_period(question):
    assert named_periods(question, NOW) == []


@given(st.integers(0, 99), st.integers(0, 99), st.integers(-(10**13), 2 * 10**14))
def test_any_date_at_any_time_is_read_without_error(month, day, now):
    periods = named_periods(f"2020-{month:02}-{day:02}, {day} March, yesterday", now)
    assert all(start < end for start, end in periods)


@given(st.text())
def test_hashed_terms_are_the_terms_whether_or_not_the_words_are_known(text):
    assert hashed_terms(text) == hashed_terms(text) == [hash(term) for term in text_terms(text)]
