"""Text as the guards compare it: words in any script, loosely enough to survive inflection."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import Stemmer

from reverie.english import BASE_FORMS, STOP_WORDS

FORM_LENGTH = 6
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"(?P<run>[{_UNSPACED}]+)|\d+|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3}\b)")
_ENDINGS = re.compile(r"(?<=\w)['’](?:s|m|d|ve|re|ll)\b|\b(?:ca|wo|\w{2,6}?)n['’]t\b", re.IGNORECASE)


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SPEAKER = vocabulary(
    """i me my mine myself we our us user ich mein meine benutzer nutzer je j mon ma mes utilisateur yo mi mis
    usuario usuaria eu meu minha utilizador io mio utente ik mijn gebruiker я мои моя пользователь"""
)
UNSPACED_SPEAKER = re.compile("用户|用戶|ユーザー[はの]?|私[はの]?|僕[はの]?|我的?|사용자[는의]?")
ARTICLES = vocabulary("a an the der die das le la les l el los las o il de het")
_FILLER = (STOP_WORDS | SPEAKER | ARTICLES) - {"own"} | vocabulary(
    """really now currently still anymore longer never
    ein eine und ist bin hat habe im nach bei mit un une et est suis en du au y es soy con del em e um"""
)
NEGATION = re.compile(
    r"(?:n['’]t|\bnot|\bnever)\b(?! forget| only| wait)"
    r"|\b(?:no|cannot|dont|cant|neither|nor|stopped|quit|quits|left|sold|ended|cancell?ed"
    r"|gave up|given up|used to|former(?:ly)?|hates?|dislikes?|avoids?|detests?|nicht|keine?n?|nie|pas|jamais"
    r"|nunca|não|non|niet|geen|не|нет)\b|[不没沒]|ない|ません|않",
    re.IGNORECASE,
)
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_SAME_AS = {
    **BASE_FORMS,
    **{word: str(number) for number, word in enumerate(_COUNTING.split())},
    "mum": "mother",
    "mom": "mother",
    "dad": "father",
    "kid": "child",
    "kids": "child",
    "favorite": "favourite",
    "color": "colour",
    "called": "name",
}


@dataclass(frozen=True)
class Word:
    text: str
    """In lower case, without accents."""
    stem: str
    capital: bool

    @property
    def tells(self) -> bool:
        return self.text not in _FILLER

    @cached_property
    def forms(self) -> set[str]:
        """Two words are the same when they share a form. Most languages inflect at the end."""
        if self.stem.isdigit():
            return {self.stem.lstrip("0")}
        clipped = self.text[:-1] if len(self.text) >= (5 if self.capital else 4) else self.text
        return {form[:FORM_LENGTH] for form in (self.stem, self.text, clipped)}


def words(text: str) -> list[Word]:
    """Scripts written without spaces are read in overlapping pairs of characters."""
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    plain = _THOUSANDS.sub("", _ENDINGS.sub("", plain))
    stemmer = Stemmer.Stemmer("english")
    found: list[Word] = []
    for match in _WORD.finditer(UNSPACED_SPEAKER.sub(" I ", plain)):
        lower = match[0].casefold()
        if match["run"]:
            pairs = (lower[at : at + 2] for at in range(max(len(lower) - 1, 1)))
            found += (Word(pair, pair, False) for pair in pairs)
        else:
            found.append(Word(lower, stemmer.stemWord(_SAME_AS.get(lower, lower)), match[0][0].isupper()))
    return found


def telling(text: str) -> list[Word]:
    """The words that carry meaning, once each."""
    return list({word.stem: word for word in words(text) if word.tells}.values())


class Bag:
    def __init__(self, held: Iterable[Word]) -> None:
        self._forms = {form for word in held for form in word.forms}

    def __contains__(self, word: Word) -> bool:
        return not self._forms.isdisjoint(word.forms)

    def share_of(self, wanted: list[Word]) -> float:
        return sum(word in self for word in wanted) / len(wanted) if wanted else 0.0


def negated(text: str) -> bool:
    return NEGATION.search(text) is not None


# These take many values at once, or stand in for one another, so they neither prove nor disprove a match.
BROAD = frozenset(
    word.stem
    for word in words(
        """like love enjoy prefer favourite main want need own use speak play know keep get go stand
        new started switched changed learn visited allergic years old"""
    )
)
