"""Sentences in other languages, which are kept as written."""

import re

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.tokens import PUNCTUATION, REDACTED, Tokens

_CHATTER = lx.words("grammar.foreign_chatter")
_MARKERS = lx.words("grammar.foreign") | _CHATTER
_QUESTION_WORDS = lx.words("grammar.foreign_questions")
_PRONOUNCEABLE = re.compile(r"[a-z]*[aeiouy][a-z]*")
_FIRST_UNSPACED_SCRIPT = "\u0e00"


def is_foreign(sentence: Tokens) -> bool:
    words = [token for token in sentence if not token.has(PUNCTUATION + lx.NUMBER + REDACTED)]
    english = other = 0
    for at, token in enumerate(words):
        capitalised = token.text[:1].isupper()
        if token.word in _MARKERS and not token.has(lx.COMMON) and not (at and capitalised):
            other += 2
        elif token.has(lx.ORDINARY):
            telling = token.word in ("i", "my", "is") or (token.has(lx.FUNCTION_WORD) and len(token.word) > 2)
            english += 1 + telling
        elif not capitalised or not (english or token.text.isascii()):
            other += 1 + len(token.text) // 8
    if other <= english:
        return False
    if any(token.word in _MARKERS or not token.text.isascii() for token in words):
        return True
    # Unknown words may also be code or a slip of the hand.
    is_prose = 2 < len(words) >= len(sentence) - 2
    return is_prose and not english and all(_PRONOUNCEABLE.fullmatch(token.word) for token in words)


def durable_part(sentence: Tokens) -> Tokens:
    """Without the language's grammar, only questions and greetings can be left out."""
    last = sentence[-1].text
    if last.endswith(("?", "？", "؟", "吗", "ですか", "ますか")) or any(
        token.text == "¿" for token in sentence
    ):
        commas = [at for at, token in enumerate(sentence) if token.text in (",", "，", "、", "،")]
        sentence = sentence[: commas[-1]] if commas else []
    words = [token for token in sentence if token.word[:1].isalnum() or token.has(REDACTED)]
    if not words or words[0].word in _QUESTION_WORDS or sentence[0].text == "¿":
        return []
    said = [token for token in words if token.word not in _CHATTER]
    unspaced = sum(len(token.text) for token in said if token.text[0] > _FIRST_UNSPACED_SCRIPT)
    return sentence if len(said) > 2 or unspaced > 3 or len(said) == len(words) == 2 else []
