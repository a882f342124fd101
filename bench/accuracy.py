"""Answer accuracy on LoCoMo, with a language model of your own as the reader and the judge.

Uses OPENAI_BASE_URL and OPENAI_API_KEY, and makes two model calls a question.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

from openai import OpenAI, OpenAIError

from bench.conversations import Question, load_histories
from bench.harness import Server, options, print_table, progress, work_folder

_READ = "Answer the question from the notes, in a few words. Work out dates from each note's own date."
_JUDGE = (
    "You mark answers. An answer is CORRECT if it states what the reference states, in any words or date "
    "format. Otherwise it is WRONG. Reply with that one word."
)
_CALLS_AT_ONCE = 8


def _ask(models: OpenAI, model: str, system: str, user: str) -> str:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    return models.chat.completions.create(model=model, messages=messages).choices[0].message.content or ""


def _is_answered(models: OpenAI, reader: str, judge: str, question: Question, context: str) -> bool:
    answer = _ask(models, reader, f"{_READ}\n\n{context}", question.text)
    case = f"Question: {question.text}\nReference: {question.answer}\nAnswer: {answer}"
    return _ask(models, judge, _JUDGE, case).strip(" \n*\"'").upper().startswith("CORRECT")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--model", required=True, help="answers from what is recalled")
    parser.add_argument("--judge", help="marks the answers; the same model unless given")
    parser.add_argument("--top-k", type=int, default=20)
    parser.add_argument("--questions", type=int, help="at most this many from each conversation")
    arguments = parser.parse_args()
    marks = defaultdict(list)
    with (
        work_folder(arguments.work) as work,
        Server(work / "recall" / "reverie") as server,
        ThreadPoolExecutor(_CALLS_AT_ONCE) as pool,
    ):
        for history in load_histories(arguments.data):
            questions = [each for each in history.questions if each.answer is not None][: arguments.questions]
            if not questions:
                continue
            progress(f"Answering {len(questions)} questions about {history.user}")
            server.load(history.user, history.documents)
            recall = partial(server.client().post, "recall", history.user, topK=arguments.top_k)
            contexts = [recall(query=question.text)["context"] for question in questions]
            try:
                mark = partial(_is_answered, OpenAI(), arguments.model, arguments.judge or arguments.model)
                marks[history.label] += pool.map(mark, questions, contexts)
            except OpenAIError as error:
                raise SystemExit(f"The model could not be used: {error}") from error
    print_table(
        ["Set", "Questions", "Judged correct"],
        ([label, len(each), f"{fmean(each):.1%}"] for label, each in marks.items()),
    )
