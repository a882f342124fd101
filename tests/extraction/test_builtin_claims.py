"""Which statements supersede which, with no model."""

import pytest

from reverie.extraction import builtin


def supersedes(later, earlier):
    old = builtin.read(earlier)
    return not old.says_more and any(
        claim.slot == old.claims[0].slot and builtin.contradicts(claim, old.claims[0])
        for claim in builtin.read(later).claims
    )


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I rent a flat in Cardiff", "I live in Swansea"),
        ("I live in New York", "I moved to Chicago for work"),
        ("I live in Kraków", "I moved to Wrocław two weeks ago"),
        ("I live in the UK", "I emigrated to the Netherlands"),
        ("I live in Oslo", "I don't live in Oslo anymore"),
        ("I live in Leeds", "I've moved! I'm in Porto now."),
        ("Maria Lopez lives in Madrid", "Maria Lopez lives in Valencia"),
        ("Tom works at Acme", "Tom now works at Globex"),
        ("[NAME_aaaaaa] lives in Leeds", "[NAME_aaaaaa] moved to Porto"),
        ("Tom: I live in Leeds", "Tom: I moved to Porto"),
        ("Customer: my rent is 900", "Customer: my rent went up to 1000"),
        ("i work at deloitte", "i left deloitte"),
        ("I work at Acme", "I recently started working at Globex"),
        ("I work at Acme", "I quit my job"),
        ("I'm unemployed", "I got a job at Lidl"),
        ("I'm a backend engineer", "I was promoted to engineering manager"),
        ("Noor is a nurse at Elm Clinic", "Noor now works at Oak Hospital"),
        ("I report to Chen", "Fatima is my boss now"),
        ("My favourite colour is green", "My favorite color is purple"),
        ("My favourite sport is swimming", "My favourite sport is climbing"),
        ("I prefer tabs", "I prefer spaces"),
        ("I prefer tea over coffee", "I prefer coffee to tea"),
        ("We use MySQL", "We migrated to Postgres"),
        ("My email is [EMAIL_0a0a0a]", "I changed my email to [EMAIL_1b1b1b]"),
        ("My rent is 900 a month", "My rent went up to 1050"),
        ("The meeting is at 3pm", "The meeting has been rescheduled to 4pm"),
        ("I live in Leeds", "Since March I've been living in Porto"),
        ("I live in Leeds", "I moved to a village near Porto"),
        ("I live in Leeds", "I grew up in Cork. I just moved to Porto."),
        ("I use Chrome", "I switched to Firefox a few weeks ago"),
        ("My favourite band is Blur", "My favourite band these days is Big Thief"),
        ("My boss is Karen", "my new manager is called Raj"),
        ("The deadline is Friday", "the deadline is now next Wednesday"),
        ("I'm on sertraline", "I came off sertraline in May"),
        ("I have a dog", "my dog passed away last week"),
        ("my mum lives in hull", "my mum moved to york"),
        ("I work at Acme", "I joined Globex as a designer"),
        ("I work at Acme", "I joined Siemens last month"),
        ("I go climbing", "I had to give up climbing"),
        ("I'm vegan", "I went back to being vegetarian"),
        ("I drive a Fiesta", "I drive a Tesla now"),
        ("I'm 29", "I just turned 30"),
        ("I have two cats", "I have three cats"),
        ("I'm single", "I got engaged!"),
        ("I'm a smoker", "I quit smoking"),
        ("I have a motorbike", "I sold my motorbike"),
        ("I can't stand jazz", "I've come to love jazz"),
        ("Always answer me in French", "From now on reply in Spanish"),
    ],
)
def test_a_change_supersedes(earlier, later):
    assert supersedes(later, earlier)


@pytest.mark.parametrize(
    "later",
    [
        "I live in England",
        "I live in Headingley",
        "I live in Ibiza during the summer",
        "On weekends I live in York",
        "I also live in York",
        "I moved to Porto for two weeks",
        "I moved to London in 2009",
        "As a student I moved to Durham",
        "I used to live in Hull",
        "I'm moving to Porto next year",
        "I might move to Porto",
        "I almost moved to Porto",
        "I haven't moved to Porto",
        "I moved to Porto?",
        "I moved to Linux",
        "I moved to Northwind",
        "I moved my mum to York",
        "I rent a car in Porto",
        "I'm in Rome now",
        "I left Leeds at 6am",
        "My brother moved to Porto",
        "Ana texted: I moved to Porto",
        "In my novel, I live in Porto",
        "I moved to Porto in my twenties",
        "I moved to Porto as a baby",
        "I graduated in 2010 and moved to London",
        "I was born in Cork. We moved to London.",
        "I told them I live in London",
        "i'd rather we moved to porto",
        "we moved to microservices",
        "I live in Slack these days",
        "My friend wrote this, what do you think?\nI live in Paris.",
        "i was 5 we moved to porto",
        "I was little and we moved to Porto.",
        "At 18 I moved to Porto",
        "Aged 9, I moved to Porto",
        "In the 90s we moved to Porto",
        "I was a kid. We moved to Porto.",
        "Growing up, we moved to Porto",
        "I moved to Porto and later came back",
        "I moved to Porto, she said.",
        "I live in Porto now, says my cousin",
        "Tom: I moved to Porto",
        "[10:32] Tom: Hi all. I moved to Porto.",
        "Marta (10:02): I moved to Porto",
        "Mum: I moved to Porto",
        "Tom: I have news\nI moved to Porto",
        "My sister wrote to me: I moved to Porto",
        "My sister was like, I moved to Porto",
        "Email from my cousin: I moved to Porto",
        "From: Tom\nSubject: news\n\nI moved to Porto.",
        "A customer wrote in. I moved to Porto. How should I reply?",
        "Dear Ana,\nI moved to Porto.",
        "I live in Porto in Minecraft",
        "I had a dream. I moved to Porto.",
        "According to my VPN, I live in Porto",
        "I moved to Porto. Just kidding!",
    ],
)
def test_a_home_survives_what_only_looks_like_a_move(later):
    assert not supersedes(later, "I live in Leeds")


@pytest.mark.parametrize(
    "later",
    [
        "Life Update: I moved to Porto",
        "I moved to Porto with my son aged 9",
        "I love the 80s. I moved to Porto.",
        "Note to self: I moved to Porto",
        "User: I moved to Porto",
        "Tom: where are you these days?\nMe: I moved to Porto",
        "Wife: Ana\nI live in Porto",
        "Advice from my doctor: I live in Porto now",
        "It's like, I live in Porto now",
        "My sister said hi. I moved to Porto.",
        "I moved to Porto, as I said",
        "I moved to Porto, my mum told me to",
        "I was 2 hours from work so I moved to Porto",
        "I was a student until June. I just moved to Porto.",
        "I quit and moved back to Porto",
        "I had a dream job offer so I moved to Porto",
        "I moved to Porto. Not really sure I like it.",
    ],
)
def test_a_move_counts_when_it_only_looks_quoted_or_long_past(later):
    assert supersedes(later, "I live in Leeds")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I work at Acme", "I teach at Birkbeck on Tuesdays"),
        ("I work at Acme", "I joined a gym"),
        ("I work at Acme", "I left Acme a bad review"),
        ("I work at Acme", "I don't work at Globex"),
        ("I work at a hospital", "I work at St Mary's"),
        ("I work at Acme", "I joined Weight Watchers"),
        ("I work at Acme", "I work for Oxfam as a volunteer"),
        ("I work at Acme", "I started at Google, then went to Acme"),
        ("I work at Acme", "I joined Parkrun this year"),
        ("I smoke", "I have to stop smoking"),
        ("My name is Sam", "My name is spelled wrong"),
        ("My manager is Priya", "My manager is OOO"),
        ("I'm single", "I'm married to my job"),
        ("I use Docker", "I can't use Docker"),
        ("I have two cats", "My cat died"),
        ("I have a mouse", "my mouse died"),
        ("I work at Acme", "I was 22 and I got a job at Globex"),
        ("Tom: I live in Leeds", "I moved to Porto"),
        ("Tom: I live in Leeds", "Ana: I moved to Porto"),
        ("I'm a nurse", "I'm a writer"),
        ("I'm a nurse", "I'm a confident driver now"),
        ("John works at Zap", "John works at Globex"),
        ("My sister lives in Bath", "My sister lives in Rome"),
        ("My brother Tom lives in Leeds", "My colleague Tom moved to Paris"),
        ("My favourite language is Haskell", "My main language is Java"),
        ("My preferred language is Python", "My preferred language is French"),
        ("My favourite restaurant is Nopi", "My favourite restaurant is closed"),
        ("I prefer Python for scripting", "I prefer Rust for systems work"),
        ("I use Python", "I use Rust"),
        ("I enjoy jogging", "I hate jogging in the rain"),
        ("I like coffee", "I hate this coffee"),
        ("I drink tea", "I don't drink much tea"),
        ("I keep chickens", "I don't eat chicken"),
        ("I have two bikes", "I sold my bike"),
        ("I smoke", "I haven't quit smoking"),
        ("My rent is 900", "My rent is due on the 1st"),
        ("The meeting is on Tuesday", "The meeting is at 3pm"),
    ],
)
def test_what_can_still_be_true_is_not_superseded(earlier, later):
    assert not supersedes(later, earlier)


@pytest.mark.parametrize(
    "text", ["User lives in Porto", "The user's home is Porto", "Lives in Porto", "We reside in Porto."]
)
def test_every_way_to_mean_the_speaker_makes_the_same_claim(text):
    assert builtin.read(text).claims == builtin.read("I live in Porto").claims != ()


@pytest.mark.parametrize(
    ("text", "says_more"),
    [
        ("I live in Porto", False),
        ("Prefers dark mode. Uses TypeScript primarily.", True),
        ("I live in Porto and keep bees", True),
        ("I like hiking and knitting", True),
        ("Vivo en Oporto", True),
    ],
)
def test_only_a_text_of_exactly_one_claim_can_be_retired(text, says_more):
    assert builtin.read(text).says_more is says_more
