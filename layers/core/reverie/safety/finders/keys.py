"""Finds credentials that their own shape gives away."""

import re
from collections.abc import Iterator
from itertools import pairwise

from reverie.safety.finders.spans import Span

_LONG_WORD = re.compile(r"(?<![\w+/=.:~-])[\w+/=.:~-]{15,}", re.ASCII)
_ISSUED = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:sk|rk|gsk|csk|xai|pplx|hf|r8|npm|pypi|gh[pousr]|github_pat|gl(?:pat|rt|dt)|whsec|shp(?:at|ss|ca)
        |do[por]_v1|lin_api|sq0(?:atp|csp)|ntn|secret|key|sbp|tvly|nvapi|lsv2|dckr_pat|pat|GOCSPX|xox[a-z]
        |xapp|m0|rv[a-z])[_-][\w-]{12,}
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | (?:ya29|hv[sb])\.[\w.-]{20,} | (?:dapi|SK)[0-9a-f]{32}
    | SG\.[\w-]{16,32}\.[\w-]{16,} | \d{8,10}:AA[\w-]{30,} | [A-Za-z0-9]{24,26}\.[\w-]{6}\.[\w-]{27,38}\b
    | (?<!-)eyJ[\w-]{8,2048}+\.[\w-]{8,}+(?:\.[\w-]*)?
    | (?<=hooks\.slack\.com/services/)[\w/]{20,} | (?<=/api/webhooks/)\d{10,20}/[\w-]{20,}
    )""",
    re.ASCII | re.VERBOSE,
)
_WORD_OR_BLANK = re.compile(r"[A-Za-z][a-z]{1,18}|[A-Z]{1,15}|[xX]+")
_BARE = re.compile(r"[A-Za-z0-9+/_-]{32,128}={0,2}")
_NAMES_A_DIGEST = re.compile(
    r"(?:id|hash|sha\d*|digest|integrity|address|wallet|cid|base64|nonce)(?: is)?\W{0,4}\Z", re.I
)
# A key that was cut off before its last line is still a key.
_PRIVATE_KEY = re.compile(
    r"""-----BEGIN\ [A-Z ]{0,24}PRIVATE\ KEY(?:\ BLOCK)?-----
    ((?:(?:\s|\\[nr]){0,16}+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:\s|\\[nr]){0,16}+(?:-----END|=\w{4}\s))
    |(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}))++)
    (?:(?:\s|\\[nr]){0,16}+-----END\ [A-Z ]{0,40}-----)?""",
    re.VERBOSE,
)


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            yield Span(*match.span(), "secret", re.sub(r"\s|\\[nr]", "", match[1]))
    if max(map(len, text.split()), default=0) < 15:
        return
    for word in _LONG_WORD.finditer(text):
        for match in _ISSUED.finditer(text, *word.span()):
            key = match[0].rstrip(".")
            if key.startswith(("AKIA", "ASIA")) or _has_random_part(key):
                yield Span(match.start(), match.start() + len(key), "secret", key)
        bare = word[0].rstrip(".:")
        before = text[max(0, word.start() - 16) : word.start()]
        if _BARE.fullmatch(bare) and _is_random(bare) and not _NAMES_A_DIGEST.search(before):
            yield Span(word.start(), word.start() + len(bare), "secret", bare)


def _has_random_part(key: str) -> bool:
    """Tells a key from a name such as "key-value-store-benchmark", and from a stand-in for a key."""
    return any(len(part) >= 10 and not _WORD_OR_BLANK.fullmatch(part) for part in re.split(r"[_.-]", key))


def _is_random(word: str) -> bool:
    """Names in code change between capitals, small letters and digits far less often than chance does."""
    kinds = ["A" if char.isupper() else "a" if char.islower() else "0" for char in word if char.isalnum()]
    changes = sum(first != second and first + second != "Aa" for first, second in pairwise(kinds))
    return (
        {"A", "a"} <= set(kinds) and changes > len(word) * (0.25 if "0" in kinds else 0.3) and word[0] != "/"
    )
