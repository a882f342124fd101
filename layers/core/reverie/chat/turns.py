"""What a session's turn and a smith's run share: the prompt, its budget, and the model's answer."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from reverie.chat import calls
from reverie.chat.calls import Json
from reverie.errors import ReverieError
from reverie.memory.block import estimate_tokens
from reverie.models.spend import Spend
from reverie.tenancy.tenant import Tenant

if TYPE_CHECKING:
    from reverie.models.chat import Chat

HISTORY_MESSAGES = 20
HISTORY_TOKENS = 8000
_LONGEST_IN_HISTORY = HISTORY_TOKENS // 2 - 1


class Message(Struct, frozen=True):
    role: Literal["user", "assistant"]
    content: str


class Event(NamedTuple):
    """A turn yields that it has started, pieces of text, then that it is complete. A failure is raised."""

    name: str
    data: Json


@dataclass
class Answer:
    """What the model has said so far. It can be read however the turn ended."""

    pieces: list[str] = field(default_factory=list)
    stop_reason: str | None = None
    spend: Spend | None = None
    error: ReverieError | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces).encode(errors="replace").decode()

    @property
    def is_whole(self) -> bool:
        return self.stop_reason is not None

    @property
    def stands(self) -> bool:
        """Whether the turn becomes history. One cut short by its caller does, since they have read it."""
        return self.error is None and (self.is_whole or bool(self.pieces))


def tail(newest_first: Iterable[Message]) -> list[Message]:
    """The end of a conversation that fits the history's budget, oldest first."""
    kept, room = [], HISTORY_TOKENS
    for _, message in zip(range(HISTORY_MESSAGES), newest_first, strict=False):
        content = clipped(message.content, _LONGEST_IN_HISTORY)
        room -= estimate_tokens(content)
        if room < 0:
            break
        kept.append(Message(message.role, content))
    return kept[::-1]


def clipped(text: str, tokens: int) -> str:
    short = text[: 4 * tokens]
    while (estimate := estimate_tokens(short)) > tokens:
        short = short[: len(short) * tokens // estimate]
    return text if short == text else short + "…"


def prompt(instructions: str | None, notes: Sequence[str], messages: Iterable[Message]) -> list[Json]:
    """Remembered text has a system message of its own, so that it never reads as part of the instructions."""
    system = filter(None, [instructions, "\n\n".join(filter(None, notes))])
    return [
        *({"role": "system", "content": text} for text in system),
        *({"role": each.role, "content": each.content} for each in messages if each.content),
    ]


def speak(
    tenant: Tenant, chat: Chat, body: Json, answer: Answer, *, streams: bool = True
) -> Generator[str, None, None]:
    """Yields the reply's text as it comes, and keeps `answer` up to date."""
    reason, counted = None, None
    try:
        body = calls.within_limits(tenant, chat, body)
        with closing(chat.stream(body, usage=True) if streams else _whole(chat, body)) as chunks:
            for chunk in chunks:
                text, finish_reason = calls.first_choice(chunk)
                reason, counted = finish_reason or reason, chunk if chunk.get("usage") else counted
                if text:
                    answer.pieces.append(text)
                    yield text
        answer.stop_reason = reason or "stop"
    except ReverieError as error:
        answer.error = error
        raise
    finally:
        if counted or answer.is_whole:
            answer.spend = chat.spend(counted)
        elif answer.pieces:
            answer.spend = chat.spend({"usage": _estimated_usage(body, answer)})


def _whole(chat: Chat, body: Json) -> Generator[Json, None, None]:
    yield chat.send(body)


def _estimated_usage(body: Json, answer: Answer) -> Json:
    """A provider counts tokens only at the end of a stream, yet charges for one that is cut short."""
    read = sum(estimate_tokens(message["content"]) for message in body["messages"])
    return {"prompt_tokens": read, "completion_tokens": estimate_tokens(answer.text)}
