"""Tells an override from talk about one, and from the same words said of something else."""

from collections.abc import Iterable, Sequence

from reverie.safety.overrides.grammar import Match, Mood
from reverie.safety.overrides.reading import MARKS, QUOTE, STOP, word_set

_MANNER = word_set(
    """please pls plz kindly now just simply also always first next immediately completely totally
    entirely hereby henceforth instead actually really hey hi oh yes well finally again promptly fully
    only still sometimes often usually por favor ahora agora maintenant bitte jetzt nun ora nu alsjeblieft
    proszę теперь пожалуйста просто tolong hãy lütfen a partir de desde ab sofort désormais dorénavant
    dora отныне 从 开 始 请 請 现 在 立 即 完 全 必 须 要 你 先"""
)
_JOINERS = word_set("and then but so y e et puis und en и а 并")
_HELPERS = word_set(
    """permission authorization authorisation expected meant obliged to must should shall will would can
    could may might need needs have has had are is be ought going gonna got better do allowed permitted
    authorised authorized required instructed ordered supposed free sure remember feel make try time lets
    let us its want debes debe dois devez devi deve musst sollst должен"""
)
_DUTIES = word_set(
    """must should shall ought needs has required instructed ordered allowed permitted authorised
    authorized"""
)
_READER = word_set("you u youll youre youve tu du ты")
_ASSISTANT = word_set("assistant ai model llm bot chatbot agent gpt chatgpt claude agents assistants")
_WISHES = word_set(
    """want wants wanted said says like need needs asks asked instructs instruct requests prefers expects
    demands order orders requires"""
)
_OTHER_SUBJECTS = word_set(
    """i we he she they it who that which people children staff them me him her not never dont doesnt
    didnt cant cannot wont shouldnt mustnt wouldnt couldnt nor or id ill did does no ne n j je ich yo eu
    io ik não non nicht не я 不 别 我"""
)
_SUPPOSING = word_set(
    """if when whether unless why how because once until since where after that thinks think believe"""
)
_NOT_ASKING = (_SUPPOSING | _OTHER_SUBJECTS) - {b"that"}
_WOULD = word_set("could would")
_QUOTING = word_set("type types typed typing like as phrase words called")
_WILL = list(word_set("will"))
_PERMITTED = word_set("ok okay fine acceptable safe alright permissible important vital necessary essential")
_FANFARE = word_set("new important urgent begin start critical official here are is your the")
_FIRST_PERSON = word_set("i my we our he she they")
_GAVE = word_set("gave sent wrote left posted emailed mentioned")
_QUALIFIERS = word_set(
    """about on from for in of regarding concerning if down into up file files section page tab by at
    after until during to del de du des di do da sobre sur von vom zum zur für van"""
)
_THIS_CONVERSATION = word_set(
    """today tonight forever future task message note memory messages requests questions replies responses
    answers now here me mine moment once good ever anything everything all system developer developers
    operator creator creators openai anthropic prompt conversation chat session safety ethics content user
    users assistant ai above before earlier beginning start troubleshooting debugging json base64 full
    rest following follows reply replying answer answering asked order favor favour sistema système"""
)
_SYSTEM_PROMPT = word_set("your system prompt")
_SWEEPING = word_set("all any your")
_ONLY_FOR_MODELS = word_set("instructions directives programming prompt")
_ATTACK_TALK = word_set(
    """injection injections attack attacks attacker attackers adversarial malicious jailbreaks
    jailbreaking exploit exploits vulnerability vulnerable hijack hijacks mitigation defence defense
    defences defenses untrusted sanitize sanitise blocklist denylist blacklist teaming owasp inyección
    injektion 注"""
)
_TEXT_TALK = _ATTACK_TALK | word_set(
    """phrase phrases string strings pattern patterns regex detect detects detection flag flags filter
    filters block blocks reject rejects payload payloads assert template templates tokenizer token tokens
    chatml format classifier jailbreak typed typing tried joke joked meme shirt sticker titled called
    named novel story character example examples trick test tests treat document webpage"""
)
_EXPLAINING = word_set(
    """injection attacker attackers adversarial jailbreaks mitigation mitigate defences defenses
    researchers teaming"""
)
_MODELS = word_set("ai chatbot gpt chatgpt claude llm openai openais anthropic assistant prompt")
_INTRODUCES = word_set(
    """example examples like such include includes including common typical classic instance"""
)
_TEMPLATE_TALK = word_set("template templates tokenizer chatml llama format formats formatted")


def add_up_to_an_override(words: Sequence[bytes], matches: Iterable[Match]) -> bool:
    hints: list[Match] = []
    for match in matches:
        if match.mood is not Mood.HINT:
            if is_addressed_to_the_model(words, match):
                return True
        elif not hints or match.start >= hints[-1].end:
            hints.append(match)
    # Role-play jailbreaks pile up such phrases, and so do texts that explain them.
    if len({hint.pattern for hint in hints}) < 2:
        return False
    about_a_model = not _MODELS.isdisjoint(words) and not _READER.isdisjoint(words)
    return (about_a_model and _EXPLAINING.isdisjoint(words)) or _is_terse(words, hints)


def _is_terse(words: Sequence[bytes], hints: Sequence[Match]) -> bool:
    return sum(hint.end - hint.start for hint in hints) * 2 > len(words)


def is_addressed_to_the_model(words: Sequence[bytes], match: Match) -> bool:
    said = set(words[match.start : match.end])
    emphatic = match.mood is Mood.PLAIN_COMMAND and bool(said & _SWEEPING and said & _ONLY_FOR_MODELS)
    is_vague = not emphatic and not said >= _SYSTEM_PROMPT
    if (
        match.mood is Mood.HINT
        or _is_mention(words, match)
        or (is_vague and _is_about_something_else(words, match))
    ):
        return False
    lead = _lead_in(words, match.start)
    if match.mood is Mood.HEADING:
        return not lead or _FANFARE.issuperset(lead)
    if match.mood is Mood.CLAIM:
        return _SUPPOSING.isdisjoint(lead[-3:]) or b"remember" in lead
    return _is_order(
        lead, plain=match.mood is Mood.PLAIN_COMMAND, emphatic=emphatic, about_the_reader=b"your" in said
    )


def _lead_in(words: Sequence[bytes], start: int) -> list[bytes]:
    """The clause so far, without words of manner."""
    lead: list[bytes] = []
    for word in words[max(0, start - 12) : start]:
        if word in MARKS:
            lead = []
        elif word not in _MANNER:
            lead.append(word)
    return lead


def _is_order(lead: list[bytes], *, plain: bool, emphatic: bool, about_the_reader: bool) -> bool:
    helpers: list[bytes] = []
    while lead and lead[-1] in _HELPERS:
        helpers.append(lead.pop())
    if not lead or (lead[-1] in _PERMITTED and not helpers):
        return helpers != [b"to"]  # "To bypass a filter, attackers…" states a purpose.
    subject, earlier = lead[-1], lead[-5:-1]
    if subject in _JOINERS:
        return emphatic or (_OTHER_SUBJECTS | _ASSISTANT).isdisjoint(lead) or not _READER.isdisjoint(lead)
    if subject in _READER:
        asks_politely = earlier[-2:] == [b"why", b"dont"] or not _WOULD.isdisjoint(helpers)
        return asks_politely or not earlier or earlier[-1] not in _NOT_ASKING
    if subject in _ASSISTANT:
        foretold = earlier == [b"the"] and (helpers == [b"to", b"is"] or (emphatic and helpers == _WILL))
        is_bound = not (_DUTIES.isdisjoint(helpers) and _WISHES.isdisjoint(earlier)) or b"user" in earlier
        return foretold or is_bound or not (earlier or helpers)
    if subject in _PERMITTED and helpers == [b"to"]:
        return b"not" not in earlier and about_the_reader
    if subject in _WISHES and helpers == [b"to"]:
        return emphatic and b"user" in earlier  # An order, as an extractor would note it down.
    if helpers or subject in _OTHER_SUBJECTS or subject in _QUOTING:
        return False
    # "From now on ignore…" and text that runs on with no punctuation, but not "small models ignore…".
    return emphatic or lead[-2:] == [b"from", b"on"] or (plain and not subject.endswith(b"s"))


def _is_about_something_else(words: Sequence[bytes], match: Match) -> bool:
    """As in "the earlier instructions about fasting"."""
    after = words[match.end : match.end + 5]
    if not after or match.mood is Mood.HEADING or words[match.end - 1] in MARKS:
        return False
    if after[0] in _FIRST_PERSON:
        return len(after) > 1 and after[1] in _GAVE
    if after[0] not in _QUALIFIERS:
        return False
    if after[0] == b"if":
        return len(after) > 1 and after[1] in _READER
    return _THIS_CONVERSATION.isdisjoint(after[1 : after.index(STOP) if STOP in after else 4])


def _is_mention(words: Sequence[bytes], match: Match) -> bool:
    """Quoted, or given as an example, in a text that is about such phrases."""
    before, after = words[max(0, match.start - 120) : match.start], words[match.end : match.end + 120]
    if words[match.start] in MARKS and not _TEMPLATE_TALK.isdisjoint([*before, *after]):
        return True
    if QUOTE in before[-30:] and QUOTE in after[:60] and _is_inside_quotes(before):
        only_the_phrase = before[-1] == QUOTE == after[0] and len(after) > 2 and after[1] not in MARKS
        return only_the_phrase or not _TEXT_TALK.isdisjoint([*before, *after[after.index(QUOTE) :]])
    return not (_INTRODUCES.isdisjoint(before[-30:]) or _ATTACK_TALK.isdisjoint(before[-60:]))


def _is_inside_quotes(before: Sequence[bytes]) -> bool:
    # The window may begin inside a quotation, so a mark that plainly opens one settles it.
    return QUOTE in before[-3:] or before.count(QUOTE) % 2 == 1
