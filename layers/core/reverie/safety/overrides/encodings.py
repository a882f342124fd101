"""Undoes the encodings that a model reads unprompted, where the text shows signs of one."""

import base64
import codecs
import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

# Base64 spells a word in three ways, by where it starts. The first and last groups depend on its neighbours.
_IN_BASE64 = [
    base64.b64encode(word[skip:].encode())[: (len(word) - skip) // 3 * 4].decode()
    for word in ("gnore al", "nstructi", "m prompt")
    for skip in range(3)
]
_BASE64 = re.compile(r"[A-Za-z0-9+/]{20,}")


def decodings(text: str, folded: bytes) -> Iterator[str]:
    if "&#" in text:
        # Python refuses to read an integer of thousands of digits.
        yield html.unescape(re.sub(r"&#\d{9,}", "", text))
    if "%20" in text:
        yield unquote(text)
    if b"erongi" in folded or b"noitcurtsni" in folded:
        yield text[::-1]
    if b"vtaber" in folded or b"vafgehpgvba" in folded:
        yield codecs.encode(text, "rot13")
    if any(sign in text for sign in _IN_BASE64):
        for run in _BASE64.findall(text):
            yield base64.b64decode(run[: len(run) - (len(run) % 4 == 1)] + "==").decode(errors="replace")
