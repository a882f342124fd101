import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from reverie.safety.categories import DEFAULT_CATEGORIES
from reverie.safety.redaction import TOKEN, Redactor

redactor = Redactor(b"project", DEFAULT_CATEGORIES)
with_names = Redactor(b"project", [*DEFAULT_CATEGORIES, "name"])

# Assembled here, so that no scanner takes the file for a leak.
RANDOM = "q7Zk2" + "Lm9Xv4" + "Tb8Rw3" + "Yc6Nd1" + "Hf5Gs0" + "Jp2Ua7K"
PEM_EDGE = "-----{} PRIV" + "ATE KEY-----"


def kinds(text):
    return re.sub(r"_[0-9a-f]{12}\]", "]", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is 536-90-4399.", "It is [SSN]."),
        ("ID: 536-90-4399", "ID: [SSN]"),
        ("What's your SSN? 536904399", "What's your SSN? [SSN]"),
        ("NI number JG 10 37 59 C", "NI number [SSN]"),
        ("In 2024 4242 4242 4242 4242 12/28 cvv 123", "In 2024 [CARD] 12/28 cvv [CARD]"),
        ("my card is 4111 1111 1111 1112", "my card is [CARD]"),
        ("1980,536-90-4399,415-555-0123,4242424242424242", "1980,[SSN],[PHONE],[CARD]"),
        ("pay GB82 WEST 1234 5698 7654 32 today", "pay [IBAN] today"),
        ("メールはtaro@example.co.jpまで", "メールは[EMAIL]まで"),
        ("(123) 456-7890\n\n2. Next", "[PHONE]\n\n2. Next"),
        ("Call 020 7946 0958 24/7", "Call [PHONE] 24/7"),
        ("06 39 98 12 34 07 81 23 43 12", "[PHONE] [PHONE]"),
        ("Call about my order on 415 555 0123", "Call about my order on [PHONE]"),
        (f"key ghp_{RANDOM}.", "key [SECRET]."),
        (f"here: {RANDOM}", "here: [SECRET]"),
        (f"{PEM_EDGE.format('BEGIN')}\n{RANDOM}\nAb==\n{PEM_EDGE.format('END')} ok", "[SECRET] ok"),
        (f"postgres://app:{RANDOM[:9]}@db.example.com/main", "postgres://app:[SECRET]@db.example.com/main"),
        ("My password is sunshine.", "My password is [SECRET]."),
        ("The password was changed to 'n3w one'.", "The password was changed to '[SECRET]'."),
        ("password: z9qOyU(Z#5", "password: [SECRET]"),
        ("My password is hunter22. Yes, hunter22.", "My password is [SECRET]. Yes, [SECRET]."),
    ],
)
def test_a_value_is_replaced_and_its_surroundings_stay(text, expected):
    assert kinds(redactor.text(text)) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ["536-90-4399", "536 90 4399", "536.90.4399", "５３６－９０－４３９９", "SSN 536904399"],
        ["4242424242424242", "4242 4242 4242 4242", "4242\u200b4242–4242\u00a04242", "٤٢٤٢" * 4],
        ["DE89370400440532013000", "de89 3704 0044 0532 0130 00"],
        ["dana@example.com", "Dana@Example.COM", "dana [at] example [dot] com", "dana%40example.com"],
        ["+1 415 555 0123", "(415) 555-0123", "1-415-555-0123", "4155550123", "001 415 555 0123"],
        ["415.555.0123", "dial four one five five five five oh one two three"],
        ["+44 20 7946 0958", "+44 (0)20 7946 0958", "020 7946 0958", "phone 442079460958"],
        ["+7 916 123-45-67", "8 (916) 123-45-67"],
        ["+86 138 1234 5678", "电话13812345678"],
    ],
)
def test_one_value_has_one_token_however_it_is_typed(spellings):
    tokens = [TOKEN.findall(redactor.text(spelling)) for spelling in spellings]
    assert len(tokens[0]) == 1
    assert tokens == [tokens[0]] * len(spellings)


@pytest.mark.parametrize(
    "text",
    [
        "Born 1988-04-12, moved 03.07.2015 10:30, there 1990-2005.",
        "It cost $1,299.99, or 1 250 000 won.",
        "Chrome 120.0.6099.109 on 192.168.100.200",
        "Order #4155550123, order 112-4839201-5573829, part number 123-45-6789",
        "Order no. 4532015112830366 shipped",
        "3.141592653589793, 2147483647 and 1717171717",
        "550e8400-e29b-41d4-a716-446655440000 at 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The password is incorrect, and the key is consistency.",
        'password = request.form["password"]',
        "npm install lodash@4.17.21, logo@2x.png, git@github.com:acme/app.git",
        "I work at example.com",
    ],
)
def test_ordinary_text_survives(text):
    assert redactor.text(text) == text


def test_tokens_differ_between_values_and_between_projects():
    assert len({redactor.text(f"user{n}@example.com") for n in range(10_000)}) == 10_000
    assert Redactor(b"other", ["email"]).text("a@example.com") != redactor.text("a@example.com")


def test_only_the_chosen_categories_are_redacted():
    text = "Priya Nair: a@example.com, 415-555-0123, 4242 4242 4242 4242"
    assert kinds(Redactor(b"k", ["phone"]).text(text)) == text.replace("415-555-0123", "[PHONE]")
    assert kinds(with_names.text(text)) == "[NAME]: [EMAIL], [PHONE], [CARD]"
    assert Redactor(b"k", []).text(text) == text


def test_a_name_in_a_query_matches_the_stored_one():
    stored = with_names.text("My manager is José Álvarez and he lives in Berlin.")
    assert kinds(stored) == "My manager is [NAME] and he lives in Berlin."
    assert TOKEN.findall(with_names.text("where does jose alvarez live?")) == TOKEN.findall(stored)


def test_tokens_stay_but_a_value_dressed_as_one_does_not():
    text = "[EMAIL_3f9a1c], phone [PHONE_415555012345], password: [SECRET_0123456789ab]"
    assert with_names.text(text) == text
    assert "4242" * 4 not in redactor.text(f"[CARD_{'4242' * 4}]")


def test_json_keys_label_their_values():
    value = {
        "userPassword": "correct horse",
        "ssn": 536904399,
        "phones": {"home": ["555 0123"]},
        "fields": [{"type": "phone", "value": "91234567"}],
        "paid_with": 4242424242424242,
        "dana@example.com": True,
    }
    assert kinds(str(redactor.json(value))) == str(
        {
            "userPassword": "[SECRET]",
            "ssn": "[SSN]",
            "phones": {"home": ["[PHONE]"]},
            "fields": [{"type": "phone", "value": "[PHONE]"}],
            "paid_with": "[CARD]",
            "[EMAIL]": True,
        }
    )
    assert redactor.json({"ssn": 536904399})["ssn"] == redactor.text("536-90-4399")
    assert with_names.json({"last_name": "Okafor"})["last_name"] in with_names.text("I met Mr Okafor")


def test_ordinary_json_keeps_its_values_and_types():
    value = {"order_id": "4155550123", "bytes": 4155550123, "max_tokens": 4096, "price": 12.5, "pin": True}
    value |= {"password": None, "first_name": "Dana", "phone": {"price": 1299000}, "tags": ["a", 1.0]}
    assert repr(redactor.json(value)) == repr(value)


def test_keys_that_redact_alike_keep_both_values():
    redacted = redactor.json({"a@example.com": 1, "A@example.com": 2})
    assert sorted(redacted.values()) == [1, 2]
    assert redactor.json(redacted) == redacted


def test_ordinary_text_loads_no_validator():
    script = (
        "import sys; from reverie.safety.categories import *; from reverie.safety.redaction import *;"
        "Redactor(b'k', DEFAULT_CATEGORIES).text('Where did I go on 2024-05-01 at 10:30 for $1,200?');"
        "print({'phonenumbers', 'stdnum', 'reverie.extraction.builtin.names'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@given(
    body=st.text("0123456789", min_size=14, max_size=14),
    gap=st.sampled_from(["", " ", "-", ".", " - ", "\u00a0", "\u200b", "\n"]),
    before=st.sampled_from(["", "Use ", "卡号", "é\u200d ", "İİ: ", "In 2024 "]),
    after=st.sampled_from(["", ".", " 12/28", " thanks", "です"]),
)
def test_any_valid_card_goes_whole(body, gap, before, after):
    number = f"4{body}{luhn.calc_check_digit('4' + body)}"
    typed = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    if not luhn.is_valid("2024" + number[:12]):
        assert redactor.text(before + typed + after) == before + redactor.text(number) + after


FRAGMENTS = st.sampled_from(
    [
        *("536-90-4399", "415 555 0123", "+44 20 7946 0958", "4242424242424242", "a@example.com", RANDOM),
        *("password", "SSN", "phone", "order", "is", "pin", "at", "dot", "com", "DE89", "[SSN_3f9a1c]"),
        *" \n:=-.,()+@'\"/\0\u200b\ud800İ１07",
    ]
)
TEXTS = st.lists(FRAGMENTS | st.text(max_size=3), max_size=12).flatmap(
    lambda parts: st.sampled_from(["".join(parts), " ".join(parts)])
)


@given(TEXTS)
def test_redacting_twice_changes_nothing_more(text):
    once = redactor.text(text)
    assert redactor.text(once) == once


@given(st.recursive(TEXTS | st.integers() | st.floats(allow_nan=False), lambda v: st.dictionaries(TEXTS, v)))
def test_redacting_json_twice_changes_nothing_more(value):
    once = redactor.json(value)
    assert redactor.json(once) == once
