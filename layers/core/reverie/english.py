"""English vocabulary that search needs beyond a stemmer."""

import re

_STOP_WORDS = """
    a about above after again against all also am an and any are as at be because been before being below
    between both but by can cannot could did do does doing done down during each ever few for from further
    had has have having he her here hers herself him himself his how i if in into is it its itself just many
    me might more most much must my myself no nor not of off on once only or other our ours ourselves out
    over own please same shall she should so some such than that the their theirs them themselves then there
    these they this those through to too under until up us very was we were what when where which while who
    whom whose why with would you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

FRAMING_WORDS = "say tell mention remind remember recall know kind type sort"
"""In a question these seldom belong to its subject: "what kind of car did I say I wanted?"."""

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

# Each group is a word and the forms of it that a stemmer does not reach.
_IRREGULAR = """
    become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought,
    build built, buy bought, catch caught, child children, choose chose chosen, come came, deal dealt,
    dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
    forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    knife knives, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made,
    man men, mean meant, meet met, mouse mice, pay paid, person people, ride rode ridden, ring rang,
    run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
    show shown, sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken, spend spent,
    stand stood, steal stole stolen, stick stuck, strike struck, swim swam swum, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, tooth teeth,
    understand understood, wake woke woken, wear wore worn, wife wives, win won, woman women,
    write wrote written
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}

TIME_WORDS = " ".join(
    [
        "yesterday today tonight tomorrow ago last next since recently weekend week month year",
        "monday tuesday wednesday thursday friday saturday sunday",
        *MONTHS,
    ]
)

# These are matched against lower case.
FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b")
ASKS_WHEN = re.compile(
    r"^when\b|\b(?:when (?:did|do|does|was|were|is|are|has|will)|how long|"
    r"(?:what|which) (?:year|month|date|day|time)|how many (?:days|weeks|months|years))\b"
)
ASKS_ABOUT_ONESELF = re.compile(
    r"(?<!how )\b(?:am|was|were|do|did|have|had) (?:i|we)\b|"
    r"^(?:wh(?:at|ich|o|en|ere)|how \w+ (?:is|are|was))\b[^.?!]{0,40}\b(?:my|our)\b"
)
ASKS_WHAT_THE_ASSISTANT_SAID = re.compile(
    r"\b(?:(?:did|have|had) you|you(?:['’]ve| had)? (?:\w{2,}[^\We]ed|said|told|gave|wrote|made|sent)|"
    r"your (?:\w+ )?(?:advice|answer|idea|list|recommendation|reply|suggestion)s?|the assistant|"
    r"(?:our|the) (?:previous|earlier|last) (?:chat|conversation|discussion)|summar\w+|recap)\b"
)
