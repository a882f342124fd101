"""Tells when the "I" of a sentence is not the user, or may not be."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause, parse
from reverie.extraction.builtin.phrases import TIMES, before
from reverie.extraction.builtin.tokens import PUNCTUATION, Token, Tokens, first_word, name_at, words_of

_QUOTING = lx.words("verbs.citing", "verbs.quoting")
_CORRESPONDING = lx.words("verbs.corresponding")
_TEXTS = lx.words("talk.texts", "talk.notes")
_OTHERS = lx.words("nouns.relatives") | {"his", "her", "their"}
_THE_USER = lx.words("talk.the_user")
_AFTER_QUOTING = TIMES | {"me", "us", "to", "in", "back", "like", "then"}
_LONGEST_LABEL = 8


def speaker_of(line: Tokens) -> Tokens:
    """The name or role that opens a line of a transcript, as in "[10:32] Tom: I quit"."""
    label = before(line[:_LONGEST_LABEL], ":")
    name = [
        token for token in label if not token.has(PUNCTUATION + lx.NUMBER) and token.word not in ("am", "pm")
    ]
    if not name or first_word(line[len(label) :]) != ":" or name[1:] != name_at(name)[1:]:
        return []
    said = line[len(label) + 1 :][: 2 * _LONGEST_LABEL]
    clause, first = parse(said), name[0]
    if clause.mood == "fragment" and len(clause.tokens) == len(said):
        # "Manager: Priya" is a line of a form. Speech has a verb or a greeting.
        return []
    if first.name == "entity" and not first.has(lx.ORDINARY):
        return [] if first.text.isupper() else name
    return name if first.has(lx.ENGLISH_GIVEN_NAME) or _is_an_author(first) else []


def is_labelled_as_the_user(line: Tokens) -> bool:
    return first_word(line) in _THE_USER and first_word(line[1:]) == ":"


def heads_anothers_text(line: Tokens) -> bool:
    """As "Message from Tom:", "Her post:" or a mail's "From: Tom" does."""
    if ":" not in words_of(line[1:_LONGEST_LABEL]) or not (label := before(line, ":")):
        return False
    words = words_of(label)
    if words in (["from"], ["sender"]):
        return any(_is_an_author(token) or "@" in token.text for token in line)
    names_a_text = (
        words[0] == "from" or label[-1].root in _TEXTS or ("from" in words and label[0].root in _TEXTS)
    )
    return names_a_text and any(map(_is_an_author, label)) and {"i", "we", "to", "for"}.isdisjoint(words)


def _is_an_author(token: Token) -> bool:
    is_role = token.has(lx.HUMAN) and token.word not in _THE_USER
    return is_role or token.name == "person" or token.word in _OTHERS or token.text.startswith("[EMAIL")


def only_quotes(clause: Clause) -> bool:
    """It says who spoke and no more: "my sister was like", "he told me"."""
    rest = [token for token in clause.predicate[1:] if not token.has(PUNCTUATION)]
    words = words_of(rest)
    if clause.is_about_speaker:
        return clause.mood == "fragment" and first_word(clause.tokens[-1:]) == "goes"
    is_someone = first_word(clause.subject) in ("he", "she", "they") or _is_an_author(clause.subject[-1])
    quotes = clause.verb in _QUOTING or (is_someone and clause.verb == "be" and words == ["like"])
    return quotes and _AFTER_QUOTING.issuperset(words) and words[-1:] != ["to"]


def ends_with_who_spoke(sentence: Tokens) -> bool:
    """As in "…, she said" or "…, says my cousin"."""
    ending = sentence[-_LONGEST_LABEL:]
    commas = [at for at, token in enumerate(ending) if token.word == ","]
    tag = [token for token in ending[commas[-1] :] if not token.has(PUNCTUATION)] if commas else []
    if len(tag) < 2:
        return False
    return (tag[0].word in ("said", "says") and _is_an_author(tag[-1])) or only_quotes(parse(tag))


def may_lead_to_anothers_text(clause: Clause) -> bool:
    """As "A customer wrote in." or "Dear Ana," may."""
    greets = clause.mood == "fragment" and first_word(clause.tokens) == "dear" and name_at(clause.tokens, 1)
    return bool(greets) or (clause.verb in _CORRESPONDING and only_quotes(clause))
