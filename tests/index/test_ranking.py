from datetime import datetime

import pytest

from reverie import clock
from reverie.index.ranking import Statistics, rank_nominees

CHORES = [f"The {thing} needs cleaning." for thing in ("oven", "garage", "gutter", "carpet", "attic", "sink")]
ESSAY = "\n\n".join(
    f"Step {step}: review the plan with the team, write down the risks and agree on who does what. " * 4
    for step in range(20)
)


def on(date):
    return clock.from_datetime(datetime.fromisoformat(date))


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("Prefers dark mode. Uses TypeScript primarily.", "ui preferences"),
        ("I've switched to Rust as my main language", "preferred language"),
        ("Has a golden retriever called Biscuit.", "what pets do I have?"),
    ],
)
def test_a_paraphrase_finds_a_fact_and_an_unrelated_question_does_not(scope, fact, question):
    scope.add(fact)
    assert scope.find(question) == [fact]
    assert scope.find("how tall is Everest") == []
    assert scope.find("how tall is Everest", threshold=0) == [fact]


@pytest.mark.parametrize(
    ("facts", "question", "unrelated"),
    [
        (
            ["我每天骑自行车上班", "我的妻子是牙医", "我在学弹钢琴"],
            "我是怎么去上班的？",
            "太阳系有几颗行星？",
        ),
        (["弟は札幌の大学に通っています", "納豆が苦手です"], "弟の大学はどこですか？", "富士山の高さは？"),
        (["저는 부산에서 일합니다", "고양이를 키웁니다"], "부산에서 뭐 해요?", "빛의 속도는 얼마입니까?"),
        (
            ["Езжу на работу на велосипеде", "Жена лечит зубы"],
            "Где мой велосипед?",
            "Сколько спутников у Марса?",
        ),
    ],
)
def test_sharing_a_script_is_not_enough_to_be_recalled(scope, facts, question, unrelated):
    scope.add(*facts)
    assert scope.find(question)[0] == facts[0]
    assert scope.find(unrelated) == []


def test_a_question_about_oneself_is_answered_on_less_evidence(scope):
    scope.add(
        "Works as a nurse at Elm Clinic.", *(f"{chore} (week {n})" for chore in CHORES for n in range(9))
    )
    assert scope.find("what is my job?")[0] == "Works as a nurse at Elm Clinic."


def test_a_faint_match_is_left_out_beside_a_strong_one(scope):
    scope.add("Sarah works at Zap Corp.", "Zap Corp's office is Berlin.")
    assert scope.find("where does Sarah work from?") == ["Sarah works at Zap Corp."]


@pytest.mark.parametrize(
    ("wanted", "decoy", "question"),
    [
        ("我对花生过敏", "我住在上海浦东", "花生"),
        ("我养了一只猫", "我养了一只狗", "猫"),
        ("来週は京都へ出張します", "毎朝コーヒーを飲みます", "京都の出張はいつ？"),
        ("저는 부산에서 일합니다", "저는 커피를 좋아합니다", "부산"),
        ("Dinner with Zoë Müller at Café Größe", "Dinner with Joe Miller at home", "zoe muller"),
        ("The import fails with ERR-4021", "The import fails with ERR-4012", "err4021"),
        ("Ticket ERR-4021 is still open", "Ticket ERR-4022 is still open", "what about ERR-4021?"),
        ("We bought the kayaks in Oslo", "We sold the kayaks in Oslo", "buying a kayak"),
        ("I write C# at work", "I write C++ at work", "C#"),
    ],
)
def test_keywords_tell_similar_memories_apart(scope, wanted, decoy, question):
    scope.add(*CHORES[:3], wanted, decoy, *CHORES[3:])
    assert scope.find(question)[0] == wanted


@pytest.mark.parametrize("role", ["user", "assistant"])
@pytest.mark.parametrize("question", ["where is the spare key hidden?", "QX-7731"])
def test_a_long_message_is_found_by_its_last_paragraph_and_returned_as_that_passage(scope, role, question):
    scope.say(*CHORES)
    scope.say(
        f"{ESSAY}\n\nLastly, the spare key is hidden under the blue flowerpot, tagged QX-7731.", role=role
    )
    scope.say("Thanks, I like that.")
    best = scope.hits(question)[0]
    assert "blue flowerpot" in best.passage
    assert len(best.passage) < 1000


def test_a_long_fact_is_returned_whole(scope):
    (fact,) = scope.add(f"{ESSAY}\n\nThe spare key is under the blue flowerpot.")
    assert [hit.passage for hit in scope.hits("spare key")] == [fact.content]


def test_a_reply_is_found_through_the_question_before_it_in_its_own_thread_only(scope):
    scope.say("The Minnesota Wolves!", thread="other")
    scope.say("Congratulations! Which basketball team did you sign with?", "The Denver Peaks!")
    found = scope.find("Which basketball team did he sign with?")
    assert "The Denver Peaks!" in found
    assert "The Minnesota Wolves!" not in found


def test_the_speaker_named_in_the_question_comes_first(scope):
    scope.say("I took up pottery.", speaker="Ana", thread="a")
    scope.say("I took up pottery.", speaker="Bo", thread="b")
    assert [scope.hits(f"Does {name} do pottery?")[0].memory.speaker for name in ("Ana", "Bo")] == [
        "Ana",
        "Bo",
    ]


@pytest.mark.parametrize(
    ("when", "date"),
    [("in March 2022", "2022-03-10"), ("on 5th July, 2022", "2022-07-06"), ("on 2023-01-20", "2023-01-20")],
)
def test_a_date_in_the_question_prefers_what_was_said_then(scope, when, date):
    for day in ("2022-03-10", "2022-07-06", "2023-01-20", "2023-06-01"):
        scope.add("Went hiking in the hills.", occurred_at=on(day))
    assert scope.hits(f"Where did I hike {when}?")[0].memory.occurred_at == on(date)


def test_the_user_comes_before_the_assistants_echo_unless_it_is_asked_for(scope):
    scope.say("My budget for the kitchen is 9,000 euros, and I want oak.")
    advice = (
        "With a kitchen budget of 9,000 euros, I recommend spending half on cabinets, some on appliances "
        "and the rest on worktops, lighting, plumbing and labour. Compare three quotes, keep a reserve for "
        "surprises, order materials early, check delivery times, measure twice, reuse sound carcasses, paint "
        "walls yourself, choose durable hinges, avoid moving drains and ask suppliers about display models."
    )
    scope.say(advice, role="assistant")
    assert scope.hits("What is my kitchen budget?")[0].memory.role == "user"
    assert scope.hits("How did you recommend spending the kitchen budget?")[0].memory.role == "assistant"


@pytest.mark.parametrize("question", ["oven", "who am I?", "???", "🙂", "sink " * 5000])
def test_scores_fall_from_at_most_one_to_at_least_zero(scope, question):
    scope.add(*CHORES, "...", ESSAY)
    scope.say(ESSAY, "ok")
    scores = [hit.score for hit in scope.hits(question, threshold=0, limit=100)]
    assert len(scores) == len(CHORES) + 4
    assert [1, *scores, 0] == sorted([1, *scores, 0], reverse=True)


def test_nominees_in_any_order_rank_as_they_do_in_the_embedded_index(scope):
    memories = scope.say(*CHORES, "Which oven did you buy?", "A Bosch.")
    query = scope.query("which oven?", threshold=0)
    statistics = Statistics(len(memories), 3, {"oven": 2})
    assert rank_nominees(scope.snapshot(), query, memories[::-1] * 2, statistics) == scope.index.search(
        scope.snapshot(), query
    )
