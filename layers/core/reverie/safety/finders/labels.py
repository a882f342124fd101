"""Reads what the words around a number call it: the same digits may be a phone or an order."""

import re
from functools import cache
from typing import NamedTuple

_REACH = 100
_REACH_OF_A_PHONE = 44

_NAMES = {
    "ssn": r"""ssns?|s\.s\.n|ss(?=\ ?(?:\#|no|num))|social(?:\ (?:security|insurance))?(?!\ media)
        |soc\.?\ sec|itin|tin|sin(?=\W{0,3}(?:\Z|is\b|n[ou]))|nie(?=\W{0,3}(?:\Z|es\b|is\b))
        |tax(?:payer)?\ ?(?:id|identification|file|number)|tfn|national\ (?:insurance|id|identity)
        |nino|ni|ppsn?|nric|cnic|cpf|dni
        |curp|rut|cuil|c[eé]dula|aadhaa?r|bsn|burgerservicenummer|pesel|personnummer|cpr|nir|nss|ahv|kimlik
        |f[oø]dselsnummer|henkil[oö]tunnus|steuer-?\ ?id|sozialversicherungsnummer|codice\ fiscale
        |s[eé]curit[eé]\ sociale|s[eé]cu|segur(?:o|idad)\ social|снилс""",
    "card": r"""cards?|cc|ccn|pan|visa|master\ ?card|amex|american\ express|discover|maestro|debit
        |(?:credit|debit)card|cardnumber|(?:kredit)?karte(?:nnummer)?|tarjeta|carte|carta|cart[aã]o
        |карт[аыеу]""",
    "iban": "iban",
    "phone": r"""(?:tele|cell)?phones?(?:number)?|t[eé]l|ph|mob|mobiles?|cell|landline|fax|whats\ ?app
        |wa\.me|sms|hotline|helpline|voicemail|msisdn|caller\ id|viber|telegram|imessage|[tm](?=:\ \Z)
        |(?:direct|main|home|office|work)\ line
        |(?:my|his|her|their|our|your|\w{1,20}'s|contact|home|work|office|new|emergency)
            \ (?:(?:new|old|work|home|office|personal|direct|other|current|u[ks])\ )?(?:number|num|\#)
        |t[eé]l[eé](?:f|ph)on\w{0,8}|handy(?:nummer)?|rufnummer|(?:meine|mijn|mitt)\ nummer|mobil(?:nummer)?
        |portable|m[oó]vil|celular|cellulare|telem[oó]vel|telefoon\w{0,6}|tlf|тел|телефон\w{0,2}|мой\ номер
        |(?:mi|mon|mio|meu)\ n[uú]m[eé]ro""",
    "call": r"""call(?:s|ed|ing)?|text(?:ed)?|ring|rang|dial|reach(?:able)?|contact|ll[aá]m[ae]\w{0,4}
        |appel\w{0,5}|joignable|ruf|anrufen|erreich\w{0,3}|chiama\w{0,3}|ligue|bel|(?:по)?звони\w{0,2}""",
    "account": "account|acct",
    "code": "ids?|uid|uuid|code",
    "reference": r"""orders?|invoices?|tracking|ticket|ref|reference|confirmation|booking|reservation|serial
        |s/n|sku|part|model|item|product|policy|claim|case|routing|transaction|txn|receipt|shipment|parcel
        |package|po|rma|isbn|issn|ean|upc|gtin|imei|barcode|asin|doi|vin|ndc|patent|licen[cs]e|passport
        |permit|member(?:ship)?|loyalty|flyer|version|build|release|revision|seed|timestamp|epoch|hash
        |checksum|nonce|lot|batch|lottery|lotto|price|total|amount|balance|count|size|score|population
        |revenue|sum|result|answer|zip|awb|waybill|voucher|coupon|meter|npi|ein|job|fedex|ups|usps|dhl
        |(?:gift|library|loyalty|membership|sim|boarding)\ card|bestell\w{0,8}|rechnung|auftrag\w{0,7}
        |(?:rechnungs|kunden|sendungs)n\w{1,5}|pedido|factura|commande|facture|ordine|fattura|заказ\w{0,2}""",
}
# These scripts do not set words apart with spaces, or join particles to them.
_UNSPACED_NAMES = {
    "ssn": "身份证|身分證|マイナンバー|주민(?:등록)?번호|社会保障|社保",
    "card": "卡号|卡號|信用卡|银行卡|カード|카드|بطاقة",
    "phone": "电话|電話|手机|手機|携帯|전화|휴대폰|핸드폰|연락처|هاتف|جوال|फ़?ोन|मोबाइल|โทร|טלפון|☎|📞|📱",
    "reference": "订单|訂單|单号|注文|주문",
}
_LINK = re.compile(
    r"""(?:[\W_]|[^\x00-\u052f]|(?:numbers?|num|nos?|nr|n|id|code|is|was|are|s|it|its|now|ist|lautet|es|est|é
    |è|är|e|n[uú]m[eé]ro|nummer|me|us|him|her|them|back|mich|moi|al|au|op|unter)\b)*+""",
    re.VERBOSE,
)
_NAMED_AFTERWARDS = re.compile(r"\W{0,3}(?:is|was|that'?s) ((?:(?:my|his|her|the|our) )?(?:new )?)| ?\(()")
_IN_PASSING = re.compile(r"\b(?:to|with|about|for|on|of|confirm) (?:the|your|my|a|an|our) \w+ ?[:,-] ?\Z")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID|SSN)|_")
_SENTENCE_END = re.compile(r"[a-z]{5}[.!]\s")


class Label(NamedTuple):
    kind: str = ""  # A key of _NAMES, or nothing when no word names the number.
    direct: bool = False  # Only linking words stand between the label and the number.

    @property
    def is_impersonal(self) -> bool:
        return self.kind in ("reference", "code", "account")


def label_of(text: str, start: int, end: int) -> Label:
    """The label straight before text[start:end], else straight after it, else the nearest before."""
    before = _CAMEL_HUMP.sub(" ", text[max(0, start - _REACH) : start]).lower()
    label = _label_before(before)
    if label.direct:
        return label
    if before.endswith("#") and not label.kind:
        return Label("code", True)
    return _label_after(text[end : end + _REACH_OF_A_PHONE].lower()) or label


def _label_before(before: str) -> Label:
    spaced, unspaced = _patterns()
    names = [*spaced.finditer(before), *(() if before.isascii() else unspaced.finditer(before))]
    found = Label()
    for name in sorted(names, key=re.Match.end, reverse=True):
        between = before[name.end() :]
        label = Label(str(name.lastgroup), _LINK.fullmatch(between) is not None)
        if _SENTENCE_END.search(before, max(0, name.end() - 5)):
            break
        if label.is_impersonal and (not label.direct or _IN_PASSING.search(before)):
            continue
        if label.kind == "code":
            found = label  # "Order id" and "tax id" take their meaning from the word before.
        elif label.direct or found.kind:
            return label if label.direct else found
        elif label.kind not in ("phone", "call"):
            return label
        elif len(between) <= _REACH_OF_A_PHONE:
            return Label(label.kind, between.endswith((" at ", " on ", " to ")))
    return found


def _label_after(after: str) -> Label | None:
    """As in "… is my cell" and "… (mobile)"."""
    spaced, _ = _patterns()
    link = _NAMED_AFTERWARDS.match(after)
    name = link and (spaced.match(after, link.end()) or spaced.match(after, link.start(link.lastindex or 0)))
    return Label(str(name.lastgroup), True) if name else None


def one_of(names: dict[str, str]) -> str:
    """A pattern that matches any of `names`, in a group called by its key."""
    return "(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in names.items()) + ")"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compiled on first use: most texts hold no long number, and a cold start need not wait."""
    whole_words = rf"(?<![^\W\d]){one_of(_NAMES)}(?![^\W\d])"
    return re.compile(whole_words, re.VERBOSE), re.compile(one_of(_UNSPACED_NAMES))
