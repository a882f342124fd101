"""Server-sent events, and a provider's refusal as its caller expects to see it."""

import json
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from reverie.api.failures import error_body, error_response, unexpected
from reverie.api.routing import Response
from reverie.chat.turns import Event
from reverie.errors import ReverieError
from reverie.models.failures import ProviderRefused

Json = dict[str, Any]

_HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


def encoded(value: object) -> bytes:
    """Escaped to ASCII: a provider can split a character between two chunks, which UTF-8 cannot carry."""
    return json.dumps(value, separators=(",", ":")).encode()


def forwarded(refusal: ProviderRefused) -> Response:
    return Response(refusal.status, encoded(_body_of(refusal)), error_response(refusal).headers)


def chunk_stream(chunks: Generator[Json, None, None], request_id: str) -> Response:
    """OpenAI's form. A failure is a last chunk with `error` and no `[DONE]`, which its clients raise."""

    def frames() -> Generator[bytes, None, None]:
        try:
            with closing(chunks):
                for chunk in chunks:
                    yield b"data: %s\n\n" % encoded(chunk)
        except Exception as error:
            yield b"data: %s\n\n" % encoded(_body_of(_reported(error, request_id)))
        else:
            yield b"data: [DONE]\n\n"

    return Response(200, frames(), dict(_HEADERS))


def event_stream(
    events: Generator[Event, None, None], request_id: str, failed: Callable[[Event, ReverieError], Event]
) -> Response:
    """A failure before the first event is raised here. `failed` is given that event and a later failure."""
    first = next(events)

    def frames() -> Generator[bytes, None, None]:
        try:
            with closing(events):
                yield _frame(first)
                yield from map(_frame, events)
        except Exception as error:
            yield _frame(failed(first, _reported(error, request_id)))

    return Response(200, frames(), dict(_HEADERS))


def _frame(event: Event) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (event.name.encode(), encoded(event.data))


def _reported(error: Exception, request_id: str) -> ReverieError:
    return error if isinstance(error, ReverieError) else unexpected(error, request_id)


def _body_of(error: ReverieError) -> Json:
    """A provider's own fields win, and ours fill in what Reverie's other clients read."""
    body = error_body(error)
    if not isinstance(error, ProviderRefused):
        return body
    theirs = error.body.get("error")
    if isinstance(theirs, dict) and isinstance(message := theirs.get("message"), str):
        body |= {"message": message, "detail": message}
    return body | error.body
