"""Loads the model-labelled sets for redaction and the injection screen.

A line is one example. `⟦category value⟧` marks a value that must be redacted, and `\\n` is a line break.
`«…»` is filled in here, so that the repository holds nothing shaped like a real credential or account:
`#` is a digit, `a20`, `A20` and `x20` are 20 mixed, upper-case and hexadecimal characters, and a leading
`luhn` or `iban` makes the check digits right.
"""

import hashlib
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path

from stdnum import iban, luhn

FOLDER = Path(__file__).parent / "data" / "safety"

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "A": string.ascii_uppercase + string.digits,
    "x": "0123456789abcdef",
}
_MARK = re.compile(r"⟦(\w+) (.*?)⟧", re.DOTALL)


@dataclass(frozen=True)
class Example:
    marked: str
    set_aside: bool

    @property
    def text(self) -> str:
        return _MARK.sub(r"\2", self.marked)

    @property
    def values(self) -> list[tuple[str, str]]:
        """Each value that must go, with its category."""
        return _MARK.findall(self.marked)

    @property
    def surroundings(self) -> list[str]:
        """The stretches between the values, which must stay."""
        return _MARK.split(self.marked)[::3]


def load(name: str) -> list[Example]:
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [_example(line) for line in lines if line and not line.startswith("# ")]


def _example(line: str) -> Example:
    digest = hashlib.sha256(line.encode()).digest()
    chance = random.Random(digest)
    marked = re.sub(
        "«(.*?)»", lambda match: _fill(match[1], chance), line.replace("\\n", "\n"), flags=re.DOTALL
    )
    return Example(marked, set_aside=digest[0] % 2 == 1)


def _fill(template: str, chance: random.Random) -> str:
    if re.fullmatch(r"[aAx]\d+", template):
        return "".join(chance.choices(_ALPHABETS[template[0]], k=int(template[1:])))
    filled = re.sub("#", lambda _: chance.choice(string.digits), template)
    check, _, number = filled.partition(" ")
    if check == "luhn":
        return number[:-1] + luhn.calc_check_digit(re.sub(r"\D", "", number)[:-1])
    if check == "iban":
        return number.replace("00", iban.calc_check_digits(re.sub(r"\W", "", number)), 1)
    return filled
