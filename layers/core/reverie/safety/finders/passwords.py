"""Finds passwords, PINs and keys that the words before them give away."""

import re
from collections.abc import Iterator

from reverie.safety.finders.spans import Span

_NAMES = {
    "phrase": r"pass[ _-]?phrase|(?:seed|recovery|secret|backup)[ _-]?(?:phrase|words)|mnemonic",
    "pin": r"""pin(?:[ _-]?(?:code|number))?|otp|(?:door|gate|alarm|garage|lock|lockbox|safe|access|entry|verification|2fa|mfa
        |backup|recovery|one-time)[ _-](?:code|combination)|geheimzahl|暗証番号|пин(?:-код)?""",
    "password": r"""pass[ _-]?(?:words?|code)|passwd|pwd|pw|passwort|kennwort|contrase[nñ]a|mot\ de\ passe|mdp|senha
        |wachtwoord|has[lł]o|l[oö]senord|[sş]ifrem?|пароль|密码|密碼|パスワード|비밀번호|كلمة\ (?:المرور|السر)|पासवर्ड""",
    "key": r"""(?:api|access|secret|private|account|licen[cs]e|encryption|signing|master|auth|app|product)[ _-]?key
        |(?:access|auth|api|refresh|session|bot|bearer)[ _-]?token|(?:client|app|api|jwt|webhook)[ _-]?secret""",
    "vague": r"key|token|secret|pass|credentials?|creds|login|clave|bearer|authorization:\ basic|sig",
}
_HINTS = (
    *(
        "pass",
        "pw",
        "pin",
        "key",
        "token",
        "secret",
        "code",
        "phrase",
        "words",
        "bearer",
        "basic",
        "cred",
        "login",
    ),
    *(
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
        "haslo",
    ),
    *("geheimzahl", "senord", "ifre"),
)
_LABEL = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items()) + ")(?![a-z])", re.X
)
_LINK = re.compile(
    r"""(?P<assigned>["'*`\]]{0,2}[ \t]{0,3}(?::=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,3})
    | (?P<said>(?:\ (?:for|to|on|of|at|in|de|del|do|da|du|für|от)(?:\ [\w.'@-]{1,40}){1,4}?)??
        (?:(?:,?\ (?:which\ |it\ )?(?:is|was|ist|lautet|es|est|c'est|é|è|är|jest|-|->|will\ be|(?:(?:has\ been\ |is\ |was\ )?
        (?:changed|set|reset)\ )?to)|'s|\?\ it'?s)(?:\ (?:now|still|just|actually|always))?:?\s|:\s)|[是为為はは는은]\ ?:?\ ?)
    | (?P<beside>\ )""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(["'`])(?P<quoted>[^\n\0]{1,200}?)\1(?!\w)
    | (?P<bare>(?:(?![;&,]\w{1,30}=)[^\s\0"`\u3000-\ud7ff]){1,512})""",
    re.VERBOSE,
)
_WORDS = re.compile(r"[A-Za-z]{2,12}(?:,? [A-Za-z]{2,12}){2,23}")
_PIN = re.compile(r"\d{4,8}(?![\w%]|[.,:/-]\d| \d{3})|\d{2,4}(?:[ -]\d{2,4}){1,3}(?![\w.-]\w)")
_IN_URL = re.compile(
    r"://[^\s/:@\0]{0,64}:([^\s/\0]{1,128})@[\w\[]|(?:curl|wget) [^\n]{0,80}?-u [\w.@-]{1,64}:([^\s\0]{1,128})"
)
_PLACEHOLDER = re.compile(
    r"""[<{\[].* | \$[{(].* | \$[A-Za-z_]+ | %.*[%s] | [*x•.#_-]+ | .*(?:\.\.\.|…|xxxx|\*\*\*).* | https?:.* | [~.]?/[a-z]+/.*
    | (?:.*[\W_])?(?:your|example|placeholder|here|redacted)(?:[\W_].*)? | your\w+
    | (?:(?:my|the|new|old|user|db|test|some|a|hashed|api|access|client)[ _-]?)*(?:pass(?:word)?|pwd|secret|token|(?:secret[_-]?)?key)""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(
    r"[\w.$>:-]*[A-Za-z_][(\[<].*|[A-Za-z_$]+[A-Za-z_\d]*(?:\.[A-Za-z_]+)+!?|[A-Za-z]*(?:_[A-Za-z]+)+|\W+"
)
_TECHNICAL = re.compile(
    r"(?i:(?:aes|sha|md|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|wpa|ed|v|u?int|x)-?[\d.]+\w{0,3}|\d+-?(?:char|digit|bit|byte)\w*|1password|2fa|\d+[-+]\d{0,2})"
)
_ENDS_CLAUSE = re.compile(
    r"[.!,;)]?[ \t]*(?:\n|\Z)|[.!,;)]\s| (?:and|but|so|if|btw|now|for|please|lol|with|by the way)\b"
)
_GENERAL_REMARK = re.compile(
    r"\b(?:if|when|whether|ensures?|unless|that|sure|your|a|each|every|no|whose)\b[\w ']{0,16}\Z"
)
# What people say about a password, rather than what it is.
_DESCRIBES = re.compile(
    r"""\w{2,}(?:ed|ing|ly|able|ible|less|ful|ous|ive|ent|ant|ary)|[a-z]+(?:-[a-z]+)
    |(?:in|un)?(?:correct|valid|secure|safe|known|set|sure)|wrong|right|weak|strong|long|short|simple|complex|easy|hard|good|bad
    |fine|okay|same|empty|blank|null|none|true|false|lost|gone|stolen|hidden|forgotten|written|shown|sent|kept|reset|old|new|mine
    |private|public|unique|random|optional|mandatory|default|here|there|below|above|again|this|that|what|something|nothing|too
    |the|not|now|yes|str|string|text|bytes|varchar|char|bool|boolean|int|any|number|value|hash|undefined|nil|me|you|him|her|them|it
    |work|login|log|access|open|change|use|enter|connect|continue|proceed|everyone|anyone|someone|bcrypt|plaintext|crucial|essential
    |critical|awful|rubbish|stupid|dumb|great|ready|out|falsch|richtig|sicher|abgelaufen|incorrect[ao]|segura|faible|errada""",
    re.VERBOSE,
)
_SENTENCE_WORD = re.compile(
    r"\b(?:the|a|an|in|on|at|of|to|is|and|or|not|too|very|for|with|that|my|your|it|by|than|but|as)\b"
)


def is_placeholder(value: str) -> bool:
    return len(value) <= 200 and _PLACEHOLDER.fullmatch(value) is not None


def find(text: str, lowered: str) -> Iterator[Span]:
    if "://" in text or "-u " in text:
        for match in _IN_URL.finditer(text):
            group = match.lastindex or 0
            if not is_placeholder(match[group]):
                yield Span(*match.span(group), "secret", match[group])
    if lowered.isascii() and not any(hint in lowered for hint in _HINTS):
        return
    for label in _LABEL.finditer(lowered):
        start = label.start()
        mid_word = text[start - 1 : start].isalpha() and text[start - 1].isascii() and text[start].islower()
        if mid_word and len(label[0]) < 7 and label[0].isascii():
            continue
        link = _LINK.match(lowered, label.end()) or (
            None if label[0].isascii() else re.compile("").match(text, label.end())
        )
        if link and (found := _value(text, label, link)):
            yield Span(link.end() + found[0], link.end() + found[0] + len(found[1]), "secret", found[1])


def _value(text: str, label: re.Match[str], link: re.Match[str]) -> tuple[int, str] | None:
    """The secret after a label, and how far past the link it starts."""
    kind, start = str(label.lastgroup), link.end()
    value = _VALUE.match(text, start)
    if value is None:
        return None
    if quoted := value["quoted"]:
        return (1, quoted) if _is_quoted_secret(quoted, kind, link.lastgroup) else None
    if kind == "pin" and (pin := _PIN.match(text, start)):
        return 0, pin[0]
    bare = value["bare"].rstrip(".,;:)}]'?\\")
    if is_placeholder(bare) or _CODE.fullmatch(bare) or _TECHNICAL.fullmatch(bare):
        return None
    if _looks_secret(bare, kind, link.lastgroup):
        return 0, bare
    if kind in ("password", "phrase") and link.lastgroup in ("assigned", "said"):
        return _plain_words(text, label, link, bare)
    return None


def _is_quoted_secret(value: str, kind: str, link: str | None) -> bool:
    if is_placeholder(value) or value != value.strip() or len(value) < 3:
        return False
    if kind in ("password", "phrase"):
        return (
            not (_DESCRIBES.fullmatch(value.lower()) and link != "said")
            and "password" not in value.lower().split()
        )
    return _looks_secret(value, kind, link) or (
        kind == "key" and link != "beside" and len(value) >= 8 and " " not in value
    )


def _looks_secret(value: str, kind: str, link: str | None) -> bool:
    digits, letters = sum(map(str.isdecimal, value)), sum(map(str.isalpha, value))
    if kind == "vague":
        unbroken = max(map(len, re.split(r"[\W_]", value)))
        return unbroken >= 12 and digits >= 2 and letters >= 2 and " " not in value
    if kind == "key":
        return len(value) >= 8 and " " not in value and (digits > 0 or (len(value) >= 20 and value.isalpha()))
    if kind == "pin":
        return len(value) >= 4 and digits >= 3 and "." not in value and link != "beside"
    has_symbol = any(char in "!@#$%^&*+=?~" for char in value.rstrip("!*"))
    if link == "beside":
        return len(value) >= 6 and digits > 0 and (letters > 0 or value.isdecimal())
    return len(value) >= 4 and (digits > 0 or has_symbol)


def _plain_words(text: str, label: re.Match[str], link: re.Match[str], word: str) -> tuple[int, str] | None:
    """A password made of ordinary words, which only the sentence around it can tell from a remark."""
    start = link.end()
    if _GENERAL_REMARK.search(label.string, max(0, label.start() - 24), label.start()):
        return None
    words = _WORDS.match(text, start)
    if (
        words
        and label.lastgroup == "phrase"
        and words[0].count(" ") >= 11
        and len(_SENTENCE_WORD.findall(words[0])) < 2
    ):
        return 0, words[0]
    is_variable = link[0].strip() in ("=", ":=", "=>") and link[0] != "="
    if (
        is_variable
        or len(word) < 4
        or link[0].endswith(" to ")
        and not re.search(r"chang|set|updat", label.string[max(0, label.start() - 30) : start])
    ):
        return None
    if _ENDS_CLAUSE.match(text, start + len(word)) and not _DESCRIBES.fullmatch(word.lower().rstrip("!")):
        return 0, word
    if (
        words
        and link.lastgroup == "said"
        and not _SENTENCE_WORD.search(words[0])
        and not word.endswith(("ed", "ly", "ing"))
    ):
        return 0, words[0]
    return None
