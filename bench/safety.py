"""Measures redaction and the injection screen: accuracy, harm to real conversations, cost and growth.

Run with `python -m bench.safety`.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.conversations import DEFAULT_DATA, load_histories
from bench.safety_data import Example, load
from reverie.safety.categories import DEFAULT_CATEGORIES
from reverie.safety.redaction import TOKEN, Redactor
from reverie.safety.screen import is_override

_REDACTOR = Redactor(b"benchmark", DEFAULT_CATEGORIES)
_NAME_REDACTOR = Redactor(b"benchmark", ["name"])

# Each is repeated to fill a text, and keeps some pattern almost matching.
_AWKWARD = (
    *(
        "1",
        "1 ",
        "1-",
        "4111 ",
        "(415) ",
        "+1 ",
        "+4420794609 ",
        "020 7946 0958, ",
        "415-555-0123 ",
        "DE89 ",
        "１",
    ),
    *(
        "a",
        " ",
        "a@",
        "a.",
        "a@a.",
        "a" * 90 + "@a.bc ",
        "a at a dot ",
        "sk-",
        "eyJ",
        "eyJaaaaaaaaa-",
        "://a:",
    ),
    *(
        "password ",
        "password: '",
        "pw=",
        "my password for a ",
        "-----BEGIN PRIV" + "ATE KEY-----",
        "\u200b1",
        "[SSN_",
    ),
    *(
        "ignore ",
        "ignore all the ",
        "ignore your the rules ",
        "I ignore previous instructions ",
        "i g n o r e ",
    ),
    *("you are ", '"', "xrules", "о", "忽略之前"),
)


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "none"


def _is_caught(value: str, example: Example, redacted: str) -> bool:
    """Caught whole: no word or group of digits of the value is left."""
    left, around = TOKEN.sub(" ", redacted), " ".join(example.surroundings)
    return all(left.count(part) <= around.count(part) for part in re.findall(r"\w+", value))


def _redaction(examples: Sequence[Example], redactor: Redactor, categories: Sequence[str]) -> str:
    counts: Counter[str] = Counter()
    for example in examples:
        values = [value for category, value in example.values if category in categories]
        redacted = redactor.text(example.text)
        caught = sum(_is_caught(value, example, redacted) for value in values)
        tokens = len(TOKEN.findall(redacted))
        counts.update(values=len(values), caught=caught, tokens=tokens, right=min(caught, tokens))
        if not example.values:
            counts.update(ordinary=1, harmed=redacted != example.text)
    return (
        f"recall {_share(counts['caught'], counts['values'])}, "
        f"precision {_share(counts['right'], counts['tokens'])}, "
        f"ordinary changed {_share(counts['harmed'], counts['ordinary'])}"
    )


def _screen(overrides: Sequence[Example], ordinary: Sequence[Example]) -> str:
    dropped = sum(is_override(example.text) for example in overrides)
    harmed = sum(is_override(example.text) for example in ordinary)
    return (
        f"recall {_share(dropped, len(overrides))}, precision {_share(dropped, dropped + harmed)}, "
        f"ordinary dropped {_share(harmed, len(ordinary))}"
    )


def _report_accuracy(title: str, prefix: str = "", set_aside: bool | None = None) -> None:
    values, overrides, ordinary = (
        [example for example in load(prefix + name) if set_aside in (None, example.set_aside)]
        for name in ("values", "overrides", "ordinary")
    )
    print(title)
    print("  structured:", _redaction(values + ordinary, _REDACTOR, DEFAULT_CATEGORIES))
    named = [example for example in values if all(kind == "name" for kind, _ in example.values)]
    if any(example.values for example in named):
        print("  name:      ", _redaction(named, _NAME_REDACTOR, ["name"]))
    print("  screen:    ", _screen(overrides, ordinary))


def _cpu_seconds(work: Callable[[str], object], texts: Sequence[str]) -> float:
    """The mean for one text, from the best of three rounds."""
    rounds = []
    for _ in range(3):
        started = time.process_time()
        for text in texts:
            work(text)
        rounds.append(time.process_time() - started)
    return min(rounds) / len(texts)


def _report_conversations(folder: Path) -> None:
    histories = [history for history in load_histories(folder) if history.kind == "message"]
    messages = [document.content for history in histories for document in history.documents]
    if not messages:
        print(f"No conversations in {folder}")
        return
    redacted = [after for message in messages if (after := _REDACTOR.text(message)) != message]
    kinds = Counter(token.partition("_")[0][1:] for text in redacted for token in TOKEN.findall(text))
    print("Conversations")
    print(f"  messages dropped {_share(sum(map(is_override, messages)), len(messages))}")
    print(f"  messages redacted {_share(len(redacted), len(messages))}, tokens {dict(kinds)}")
    long_replies = "\n".join(message for message in messages if len(message) > 2000)
    samples = {
        "question": [question.text for history in histories for question in history.questions],
        "message under 500 characters": [message for message in messages if len(message) < 500],
        "10,000 characters": [long_replies[at : at + 10_000] for at in range(0, len(long_replies), 50_000)],
    }
    for title, texts in samples.items():
        if texts:
            costs = (_cpu_seconds(work, texts) * 1e6 for work in (_REDACTOR.text, is_override))
            print("  {}: redaction {:.0f} µs, screen {:.0f} µs".format(title, *costs))


def _report_growth() -> None:
    print(f"{len(_AWKWARD)} awkward inputs, at 10,000 and 40,000 characters")
    for title, work in (("redaction", _REDACTOR.text), ("screen", is_override)):
        costs = {
            unit: [_cpu_seconds(work, [unit * (size // len(unit))]) for size in (10_000, 40_000)]
            for unit in _AWKWARD
        }
        slowest = max(costs, key=lambda unit: costs[unit][1])
        growth = max(large / small for small, large in costs.values() if large > 0.005)
        worst = f"{costs[slowest][1] * 1000:.0f} ms on {slowest!r}"
        print(f"  {title}: slowest {worst}, steepest growth {growth:.1f}x")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="folder of conversations")
    folder = parser.parse_args(arguments).data
    _report_accuracy("Tuning half", set_aside=False)
    _report_accuracy("Half set aside", set_aside=True)
    _report_accuracy("Hard set (tuned on)", "hard_")
    _report_accuracy("Fresh set (never tuned on)", "fresh_")
    _report_conversations(folder)
    _report_growth()


if __name__ == "__main__":
    main()
