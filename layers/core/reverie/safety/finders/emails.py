"""Finds email addresses, typed plainly or spelled out."""

import re
import unicodedata
from collections.abc import Iterator

from reverie.safety.finders.spans import Span

_LONGEST_MAILBOX = 96
# Letters of scripts that put spaces between words: an address may touch Chinese or Japanese on both sides.
_LETTER = "a-z0-9\u00c0-\u052f\u1e00-\u1eff"
_SPELLED_DOT = r" ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| (?:-?dot-?|punto|punkt|ponto|\.) |_dot_"
_DOT = re.compile(rf"{_SPELLED_DOT}| \.|,")
_AT = re.compile(r"@ ?|%40|[\[({<] ?(?:at|@) ?[\])}>] ?| (?:-?at-?|arroba) |_at_")
_DOMAIN = re.compile(
    rf"(?:[{_LETTER}-]{{1,63}}+(?:\.|{_SPELLED_DOT})){{1,8}}(?:xn--[a-z0-9]{{2,20}}|[a-z]{{2,24}}|[а-я]{{2,8}})"
    r"(?![a-z0-9])"
)
_UNUSUAL_DOMAIN = re.compile(
    r"[a-z]{2,63}(?: \.|,)com\b|\[\d{1,3}(?:\.\d{1,3}){3}\]|[\u4e00-\u9fff]{1,20}\.(?:中国|公司|com|cn)"
)
_MAILBOX = re.compile(
    rf"""(?:[{_LETTER}_](?:[{_LETTER}_%+-]|\.(?!\.)|['&](?=[a-z])|{_SPELLED_DOT}| underscore )*+"""
    rf"""|"[^"@\n]+"|[^\W{_LETTER}_]++) ?\Z"""
)
_PROVIDER = re.compile(
    r"(?:gmail|googlemail|outlook|hotmail|yahoo|icloud|proton(?:mail)?|aol|gmx|qq|yandex)\b"
)
_COMMON_ENDING = re.compile(r"\.(?:com|org|net|edu|gov|io|co|me|dev|uk|de|fr|es|it|nl|ca|au|in|br|jp|ru)\Z")
_FILE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|js|ts|css|json|ya?ml|txt|service|x)\Z")
_SAYS_EMAIL = re.compile(r"(?:mail(?: address| id)?|correo)(?: is| es| me at| me on)?\W{0,3}\Z")
_LOGIN = re.compile(r"(?:://[^\s/@]{0,64}|\b(?:ssh|scp|sftp) (?:-\w \S{1,40} )?)\Z")
# Words that come before "at" in a sentence about a website.
_NOT_A_MAILBOX = re.compile(
    r"""me|us|him|her|them|it|you|is|are|was|be|work(?:s|ed|ing)?|job|look(?:ing)?|accounts?|address|e?mail|up
    |in|out|online|available|found|hosted|live|here|there|more|one|(?:web)?site|page|blog|shop|started
    |engineer|developer|designer|manager|intern|now|today|team|docs""",
    re.VERBOSE,
)


def find(lowered: str) -> Iterator[Span]:
    for at in _AT.finditer(lowered) if _may_hold_one(lowered) else ():
        domain = _DOMAIN.match(lowered, at.end())
        if not domain and at[0] == "@":
            domain = _UNUSUAL_DOMAIN.match(lowered, at.end()) or _PROVIDER.match(lowered, at.end())
        if not domain:
            continue
        mailbox = _MAILBOX.search(lowered, max(0, at.start() - _LONGEST_MAILBOX), at.start())
        if mailbox and _is_address(lowered, mailbox, at[0], domain):
            address = f"{mailbox[0].strip()}@{domain[0]}".replace(" underscore ", "_").replace("%2b", "+")
            value = unicodedata.normalize("NFC", _DOT.sub(".", address))
            yield Span(mailbox.start(), domain.end(), "email", value)


def _may_hold_one(lowered: str) -> bool:
    return any(
        sign in lowered for sign in ("@", "%40", "at ", "at]", "at)", "at}", "at>", "at_", "at-", "arroba")
    )


def _is_address(lowered: str, mailbox: re.Match[str], at: str, domain: re.Match[str]) -> bool:
    before = lowered[max(0, mailbox.start() - 72) : mailbox.start()]
    host = _DOT.sub(".", domain[0])
    if _FILE_ENDING.search(host) or _LOGIN.search(before) or mailbox[0] == "git":
        return False
    if at in ("@", "%40") and not mailbox[0].endswith(" "):
        return bool(_COMMON_ENDING.search(host)) or not lowered.startswith("(", domain.end())
    if at[0] in "[({<" or (at == "@ " and not mailbox[0].endswith(" ") and _COMMON_ENDING.search(host)):
        return True
    name = mailbox[0].strip()
    if _NOT_A_MAILBOX.fullmatch(name) or not _COMMON_ENDING.search(host):
        return False
    unlike_a_word = "@" in at and not name.isalpha()
    return bool(unlike_a_word or host != domain[0] or _PROVIDER.match(host) or _SAYS_EMAIL.search(before))
