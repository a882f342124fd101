"""Reads what the words around a number call it: the same digits may be a phone or an order."""

import re
from typing import NamedTuple

_REACH = 64

_NAMES = {
    "ssn": r"""ssns?|s\.s\.n|ss(?=\ ?(?:\#|no|num))|social(?:\ (?:security|insurance))?|soc\.?\ sec|itin|tin|sin(?=\W{0,3}(?:\d|is|n[ou]))
        |tax(?:payer)?\ ?(?:id|identification|file|number)|tfn|national\ (?:insurance|id|identity)|nino|ni|pps|ppsn
        |nric|cnic|cpf|dni|nie|curp|rut|cuil|c[eé]dula|aadhaa?r|bsn|burgerservicenummer|pesel|personnummer|cpr|nir|nss
        |f[oø]dselsnummer|henkil[oö]tunnus|ahv|steuer-?\ ?id|\w{0,12}versicherungsnummer|codice\ fiscale|kimlik
        |s[eé]curit[eé]\ sociale|s[eé]cu|segur(?:o|idad)\ social|снилс""",
    "card": r"""cards?|cc|ccn|pan|visa|master\ ?card|amex|american\ express|discover|maestro|debit|(?:credit|debit)card
        |cardnumber|(?:kredit)?karte(?:nnummer)?|tarjeta|carte|carta|cart[aã]o|карт[аыеу]""",
    "iban": "iban",
    "phone": r"""(?:tele|cell|smart)?phones?(?:number)?|tel|t[eé]l|ph|mob|mobiles?|cell|landline|fax|whats\ ?app|wa\.me|sms
        |hotline|helpline|voicemail|msisdn|caller\ id|viber|telegram|signal|imessage|(?:direct|main|home|office|work)\ line
        |(?:my|his|her|their|our|your|\w{1,20}'s|contact|home|work|office|new|emergency)\ (?:\w{1,10}\ )??(?:number|num|no\b|\#)
        |t[eé]l[eé](?:f|ph)on\w{0,8}|handy(?:nummer)?|rufnummer|(?:meine|mijn|mitt)\ nummer|mobil\w{0,7}|portable|m[oó]vil
        |celular|cellulare|telem[oó]vel|telefoon\w{0,6}|(?:mi|mon|mio|meu)\ n[uú]m[eé]ro|tlf|тел|телефон\w{0,2}|мой\ номер""",
    "call": r"""call(?:s|ed|ing)?|text(?:ed)?|ring|rang|dial|reach(?:ed|able)?|contact|ll[aá]m[ae]\w{0,4}|appel\w{0,5}
        |joignable|ruf|anrufen|erreich\w{0,3}|chiama\w{0,3}|lig[ua]e?|bel|(?:по)?звони\w{0,2}""",
    "reference": r"""orders?|invoices?|tracking|ticket|ref|reference|confirmation|booking|reservation|serial|s/n|sku|part
        |model|item|product|policy|claim|case|account|acct|routing|transaction|txn|receipt|shipment|parcel|package|po|rma
        |isbn|issn|ean|upc|gtin|imei|barcode|asin|doi|vin|patent|licen[cs]e|passport|permit|member(?:ship)?|loyalty|flyer
        |ids?|uid|uuid|code|version|build|release|revision|seed|timestamp|epoch|hash|checksum|nonce|lot|batch|lottery|lotto
        |price|total|amount|balance|count|size|score|population|revenue|zip|awb|waybill|voucher|coupon|meter|npi|ein|job
        |(?:gift|library|loyalty|membership|sim|boarding)\ card|bestell\w{0,8}|\w{0,10}(?:rechnungs|kunden|sendungs)n\w{1,5}
        |rechnung|auftrag\w{0,7}|pedido|factura|commande|facture|ordine|fattura|заказ\w{0,2}""",
}
# These scripts do not set words apart with spaces, or join particles to them.
_UNSPACED_NAMES = {
    "ssn": "身份证|身分證|マイナンバー|주민(?:등록)?번호|社会保障|社保",
    "card": "卡号|卡號|信用卡|银行卡|カード|카드|بطاقة",
    "phone": "电话|電話|手机|手機|携帯|전화|휴대폰|핸드폰|연락처|هاتف|جوال|फ़?ोन|मोबाइल|โทร|טלפון",
    "reference": "订单|訂單|单号|注文|주문",
}
_LABEL = re.compile(
    r"(?<![^\W\d])(?:" + "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items()) + r")(?![^\W\d])",
    re.VERBOSE,
)
_UNSPACED_LABEL = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in _UNSPACED_NAMES.items()))
_LINK = re.compile(
    r"""(?:[\W_]|(?:numbers?|num|nos?|nr|n|id|is|was|are|s|it|its|now|ist|lautet|es|est|é|è|är|e|n[uú]m[eé]ro|nummer
    |me|us|him|her|them|back|mich|moi|al|au|op|unter)\b|[^\x00-\u052f])*+""",
    re.VERBOSE,
)
_NAMED_AFTERWARDS = re.compile(r"\W{0,3}(?:is|was|that'?s) ((?:(?:my|his|her|the|our) )?(?:new )?)| ?\(()")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID|SSN)|_")
_SENTENCE_END = re.compile(r"[a-z]{5}[.!]\s")


class Label(NamedTuple):
    kind: str  # A key of _NAMES, or "" when nothing names the number.
    direct: bool  # Only linking words stand between the label and the number.


def label_of(text: str, start: int, end: int) -> Label:
    """The nearest label before text[start:end], or else one straight after it."""
    before = _CAMEL_HUMP.sub(" ", text[max(0, start - _REACH) : start]).lower()
    labels = [*_LABEL.finditer(before), *(() if before.isascii() else _UNSPACED_LABEL.finditer(before))]
    nearby = Label("", False)
    for label in sorted(labels, key=re.Match.end, reverse=True):
        kind, between = str(label.lastgroup), before[label.end() :]
        if _SENTENCE_END.search(before, max(0, label.end() - 5)):
            break
        if _LINK.fullmatch(between):
            # "My order number" reads as "my … number" too.
            inner = _LABEL.search(label[0], 3)
            return Label(str(inner.lastgroup) if inner and kind == "phone" else kind, True)
        if kind != "reference":
            nearby = Label(kind, kind in ("call", "phone") and between.endswith((" at ", " on ", " to ")))
            break
    if before.endswith("#") and not nearby.kind:
        return Label("reference", True)
    return _label_after(text[end : end + _REACH].lower()) or nearby


def _label_after(after: str) -> Label | None:
    """As in "… is my cell" and "… (mobile)"."""
    link = _NAMED_AFTERWARDS.match(after)
    label = link and (_LABEL.match(after, link.end()) or _LABEL.match(after, link.start(link.lastindex or 0)))
    return Label(str(label.lastgroup), True) if label else None
