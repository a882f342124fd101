"""Finds passwords, PINs and keys that the words around them give away."""

import re
from collections.abc import Iterator
from functools import cache

from reverie.safety.finders.labels import one_of
from reverie.safety.finders.spans import Span

_NAMES = {
    "phrase": r"pass[ _-]?phrase|(?:seed|recovery|secret|backup)[ _-]?(?:phrase|words)|mnemonic",
    "pin": r"""pin(?:[ _-]?(?:code|number))?|otp|geheimzahl|暗証番号|пин(?:-код)?
        |(?:door|gate|alarm|garage|lock|lockbox|safe|access|entry)[ _-](?:code|combination)
        |(?:verification|2fa|mfa|backup|recovery|one-time)[ _-]code
        |(?:code|combination)\ (?:for|to)\ (?:the|my|our)\ (?:\w{1,12}\ )?(?:door|gate|alarm|garage|safe)""",
    "password": r"""pass[ _-]?(?:words?|code)|passwd|pwd|pw|security\ (?:question|answer)
        |(?:(?<=my\ )|(?<=[a-z]_)|(?<=wifi\ ))pass|(?<![a-z]\ )pass(?=:\ ?\S{0,24}\d|=)
        |passwort|kennwort|contrase[nñ]a|mot\ de\ passe|mdp|senha|wachtwoord|has[lł]o|l[oö]senord|[sş]ifrem?
        |пароль|密码|密碼|パスワード|비밀번호|كلمة\ (?:المرور|السر)|पासवर्ड""",
    "key": r"""(?:api|access|secret|private|account|licen[cs]e|encryption|signing|master|auth|app|product)
            [ _-]?key
        |(?:access|auth|api|refresh|session|bot|bearer)[ _-]?token|(?:client|app|api|jwt)[ _-]?secret""",
    "vague": r"key|token|secret|pass|credentials?|creds|login|clave|bearer|authorization:\ basic|sig",
}
# Every ASCII name holds one of these, and looking for them is far quicker than trying the names everywhere.
_HINTS = (
    *("pass", "pw", "pin", "key", "token", "secret", "code", "phrase", "words", "bearer", "basic", "cred"),
    *(
        "login",
        "otp",
        "sig=",
        "mnemonic",
        "combination",
        "wort",
        "contrase",
        "clave",
        "mdp",
        "senha",
        "wachtw",
    ),
    *("haslo", "geheimzahl", "senord", "ifre", "security "),
)
_FOREIGN_HINTS = ("hasło", "пин", "пароль", "暗証", "密", "パス", "비밀", "كلمة", "पास")
_LONGEST_NAME = 44

_LINK = re.compile(
    r"""(?P<assigned>["'*`\]]{0,2}[ \t]{0,3}(?::=|=>|=(?!=)|:(?!:)|>(?=\S))\*{0,2}[ \t]{0,3}\n?)
    | (?P<said>(?:\ (?:for|to|on|of|at|in|de|del|do|da|du|für|от)(?:\ [\w.'@-]{1,40}){1,4}?)??
        (?:(?:,?\ (?:which\ |it\ )?(?:(?:(?:has\ been\ |is\ |was\ )?(?:changed|set|reset)\ )?to
                |is|was|ist|lautet|es|est|c'est|é|è|är|jest|-|->|will\ be)|'s|\?\ it'?s)
            (?:\ (?:now|still|just|actually|always))?:?\s|:\s)
        |[是为為は는은]\ ?:?\ ?)
    | (?P<beside>\ |(?<=[\u3000-\ud7ff]))""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(["'`])(?P<quoted>(?!\1)[^\n\0]{1,200}?)\1(?!\w)
    | (?!'')(?P<bare>(?:[^\s\0"`\u3000-\ud7ff;&,<]++|[;&,](?!\w{1,30}=)|<(?!/))++)""",
    re.VERBOSE,
)
_LONGEST_VALUE = 512
_WORDS = re.compile(r"[A-Za-z]{2,12}(?:,? [A-Za-z]{2,12}){2,23}")
_PIN = re.compile(r"\d{4,8}(?![\w%]|[.,:/-]\d| \d{3})|\d{2,4}(?:[ -]\d{2,4}){1,3}(?![\w.-]\w)")
# Places that hold a password by convention, each with a hint that is quick to look for.
_PLACES = {
    "://": r"://[^\s/:@\0]{0,64}:([^\s/\0]{1,128})@[\w\[]",
    "curl ": r"curl [^\n]{0,80}?-u [\w.@-]{1,64}:([^\s\0]{1,128})",
    "mysql": r"mysql\w{0,5} [^\n]{0,80}?-p([^\s\0]{4,128})",
    " / ": r"(?:cred\w{1,8}|login)(?: is| are|:) [^\s/]{1,64} / ([^\s\0]{0,64}\d[^\s\0]{0,64})(?<![.,])",
    "my ": (
        r"(?<!\S)(?=\S{0,64}[\d!@#$%])([^\s\0]{6,64}) (?:is|as|was) my (?:\w{1,12} )?pass(?:word|code)\b"
    ),
}
_PLACEHOLDER = re.compile(
    r"""[<{\[]+(?:[a-z_. -]*|[A-Z_. -]*)[>}\]]* | \$[{(].* | (?-i:\$[A-Z_]+|\$[a-z_]*pass[a-z_]*)
    | %.*[%s] | [*x•.#_-]+ | https?:.*
    | .*(?:\.\.\.|…|xxxx|\*\*\*).* | [~.]?/[a-z]+/.* | your\w+
    | (?:.*[\W_])?(?:your|example|placeholder|here|redacted)(?:[\W_].*)?
    | (?:(?:my|the|new|old|user|db|test|some|a|hashed|api|access|client|secret)[ _-]?){0,3}
        (?:pass(?:word)?|pwd|secret|token|key)""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(r"\(*[\w.$>:-]*[A-Za-z_][(\[<].*|[A-Za-z_$]\w*(?:\.[A-Za-z_]+)+!?|\W+")
_VARIABLE = re.compile(r"[A-Za-z]*(?:_[A-Za-z]+)+")
_TECHNICAL = re.compile(
    r"""(?:aes|sha|md|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|wpa|ed|v|u?int|x)-?\d[\d.]{0,4}[a-z]{0,3}
    |\d+-?(?:char|digit|bit|byte)\w*|1password|2fa|\d{1,2}[-+]\d{0,2}|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}""",
    re.VERBOSE | re.IGNORECASE,
)
_ENDS_CLAUSE = re.compile(r"[.!,;)]?[ \t]*(?:\n|\Z)|[.!,;)]\s|</| (?:and|but|so|if|btw|now|for|please|lol)\b")
_GENERAL_REMARK = re.compile(
    r"\b(?:if|when|whether|ensures?|unless|that|sure|your|a|each|every|no|whose)\b[\w ']{0,16}\Z"
)
_OWNED = re.compile(r"\b(?:my|our|his|her|user's) (?:\w{1,12} )?\Z")
_AFTER_A_USERNAME = re.compile(r"\b(?:user(?:name)?|login):? (?!and |or )\S{1,30} (?:and )?\Z")
_CHANGED = re.compile(r"\b(?:changed|set|reset|updated) ")
# What people say about a password, rather than what it is.
_DESCRIBES = re.compile(
    r"""\w{2,}(?:ed|ing|ly|able|ible|less|ful|ous|ive|ent|ant|ary)|[a-z]+-[a-z]+
    |(?:in|un)?(?:correct|valid|secure|safe|known|set|sure)|wrong|right|weak|strong|long|short|simple|complex
    |easy|hard|good|bad|fine|okay|same|empty|blank|null|none|true|false|lost|gone|stolen|hidden|forgotten
    |written|shown|sent|kept|reset|mine|private|public|unique|random|optional|mandatory|default|here|there
    |below|above|again|this|that|what|\w+thing|\w+(?:one|body|where)|string|text|bytes|varchar|char|bool
    |boolean|number|value|hash|them|work|login|access|open|change|enter|connect|continue|proceed|bcrypt
    |plaintext|crucial|essential|critical|rubbish|stupid|dumb|great|ready|\w+(?:ger|ker|ter)|similar|already
    |another|\w+teen|falsch|richtig|sicher|abgelaufen|incorrect[ao]|segura|faible|errada""",
    re.VERBOSE,
)
_SENTENCE_WORD = re.compile(
    r"\b(?:the|an?|in|on|at|of|to|is|and|or|not|too|very|for|with|that|my|your|it|by|than|but|as|long)\b"
)


def is_placeholder(value: str) -> bool:
    return len(value) <= 100 and _PLACEHOLDER.fullmatch(value) is not None


def find(text: str, lowered: str) -> Iterator[Span]:
    for hint, place in _PLACES.items():
        if hint in lowered and (hint != "my " or "pass" in lowered):
            for match in re.finditer(place, lowered):
                typed = text[match.start(1) : match.end(1)]
                if not is_placeholder(typed) and not _TECHNICAL.fullmatch(typed):
                    yield Span(*match.span(1), "secret", typed)
    done = 0
    for label in _labels(text, lowered):
        link = _LINK.match(lowered, label.end()) if label.start() >= done else None
        if link and (value := _value(text, label, link)):
            start = text.index(value, link.end())
            done = start + len(value)
            yield Span(start, done, "secret", value)


@cache
def _label_pattern() -> re.Pattern[str]:
    return re.compile(one_of(_NAMES) + "(?![a-z])", re.VERBOSE)


def _labels(text: str, lowered: str) -> Iterator[re.Match[str]]:
    hints = _HINTS if lowered.isascii() else _HINTS + _FOREIGN_HINTS
    places = [found.start() for hint in hints if hint in lowered for found in re.finditer(hint, lowered)]
    done = 0
    for place in sorted(places):
        label = _label_pattern().search(lowered, max(done, place - 16), place + _LONGEST_NAME)
        while label and label.start() <= place:
            if not _ends_another_word(text, label):
                yield label
            done = label.end()
            label = _label_pattern().search(lowered, done, place + _LONGEST_NAME)


def _ends_another_word(text: str, label: re.Match[str]) -> bool:
    """As in "monkey", but not "PGPASSWORD" or "userPin"."""
    previous, first = text[label.start() - 1 : label.start()], text[label.start()]
    return len(label[0]) < 7 and previous.isalpha() and previous.isascii() and first.islower()


def _value(text: str, label: re.Match[str], link: re.Match[str]) -> str | None:
    kind, start, how = str(label.lastgroup), link.end(), link.lastgroup
    value = _VALUE.match(text, start, start + _LONGEST_VALUE)
    if value is None:
        return None
    if quoted := value["quoted"]:
        return quoted if _is_quoted_secret(quoted, kind, how) else None
    if kind == "pin" and (pin := _PIN.match(text, start)):
        is_a_verb = how == "beside" and text.startswith("pin", label.start())
        return None if is_a_verb and not _ENDS_CLAUSE.match(text, pin.end()) else pin[0]
    bare = value["bare"].rstrip(".,;:)}]'?\\")
    is_code = _CODE.fullmatch(bare) and not _looks_random(value["bare"])
    if is_code or is_placeholder(bare) or _TECHNICAL.fullmatch(bare):
        return None
    if _looks_secret(bare, kind, how):
        return bare
    return _plain_words(text, label, link, bare) if kind in ("password", "phrase") else None


def _looks_random(value: str) -> bool:
    """A bracket in a generated password, unlike one in a call, is seldom closed and has digits around it."""
    has_digit, has_symbol = re.search(r"\d", value), re.search("[!@#%^&*+]", value)
    return bool(has_digit and (has_symbol or not re.search(r"[)\]'(\[>][,;:.]?\Z|[(\[]'|\.", value)))


def _is_quoted_secret(value: str, kind: str, how: str | None) -> bool:
    if is_placeholder(value) or value != value.strip() or len(value) < 3:
        return False
    if kind in ("password", "phrase"):
        is_a_message = "password" in value.lower().split() or _DESCRIBES.fullmatch(value.lower())
        return how == "said" or not is_a_message
    is_one_long_word = len(value) >= 8 and " " not in value
    return _looks_secret(value, kind, how) or (kind == "key" and how != "beside" and is_one_long_word)


def _looks_secret(value: str, kind: str, how: str | None) -> bool:
    digits, letters = len(re.findall(r"\d", value)), len(re.findall("[A-Za-z]", value))
    if kind == "vague":
        unbroken = max(map(len, re.split(r"[\W_]", value)))
        return unbroken >= 12 and digits >= 2 and letters >= 2 and " " not in value
    if kind == "key":
        return len(value) >= 8 and " " not in value and (digits > 0 or (len(value) >= 20 and value.isalpha()))
    if kind == "pin":
        return len(value) >= 4 and digits >= 3 and "." not in value and how != "beside"
    if how == "beside":
        return len(value) >= 6 and digits > 0 and (letters > 0 or value.isdecimal())
    return len(value) >= 4 and (digits > 0 or any(char in "!@#$%^&*+=?~" for char in value.rstrip("!*")))


def _plain_words(text: str, label: re.Match[str], link: re.Match[str], word: str) -> str | None:
    """A password made of ordinary words, which only the sentence around it can tell from a remark."""
    before = label.string[max(0, label.start() - 40) : label.start()]
    if not _announces_a_value(before, link) or (link.lastgroup != "said" and _VARIABLE.fullmatch(word)):
        return None
    words = _WORDS.match(text, link.end())
    phrase = words[0] if words else ""
    if label.lastgroup == "phrase" and phrase.count(" ") >= 11 and len(_SENTENCE_WORD.findall(phrase)) < 2:
        return phrase
    described = _DESCRIBES.fullmatch(word.lower().rstrip("!"))
    if _ENDS_CLAUSE.match(text, link.end() + len(word)):
        return word if not described and len(word) >= 3 + word.islower() else None
    if link.lastgroup != "said" or word.endswith(("ed", "ly", "ing")):
        return None
    if phrase and not _SENTENCE_WORD.search(phrase) and _ENDS_CLAUSE.match(text, link.end() + len(phrase)):
        return phrase
    return word if len(word) >= 7 and not described and _OWNED.search(before) else None


def _announces_a_value(before: str, link: re.Match[str]) -> bool:
    if link.lastgroup == "beside":
        return _AFTER_A_USERNAME.search(before) is not None
    if link[0].endswith(" to ") and not _CHANGED.search(before + link[0]):
        return False
    assigns_a_variable = link[0].strip() in ("=", ":=", "=>") and link[0] != "="
    return not (assigns_a_variable or link[0].endswith("\n") or _GENERAL_REMARK.search(before))
