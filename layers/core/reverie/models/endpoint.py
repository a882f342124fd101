"""JSON over HTTP to one provider with one key: deadlines, retries and errors that quote nothing."""

import json
import logging
import random
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import httpx2
import openai

from reverie.errors import ProviderError
from reverie.models.deadline import Deadline
from reverie.models.failures import ProviderRefused, unreadable

Json = dict[str, Any]

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.25
CONNECT_SECONDS = 5.0
MAX_REPLY_BYTES = 32 * 2**20
_PASSING_STATUSES = frozenset({408, 409, 429, 500, 502, 503, 504, 529})
# Providers quote a rejected key with its middle starred out.
_STARRED_KEY = re.compile(r"[\w-]{0,16}\*{4,}[\w-]{0,8}")
# Some servers end a stream with no [DONE].
_FINISHED = re.compile(r'"finish_reason":\s*"')

# At debug level the library logs requests, and ours hold memory text.
logging.getLogger("openai").setLevel(logging.WARNING)


class _Unreachable(ProviderError):
    pass


@cache
def _client(base_url: str) -> openai.OpenAI:
    """One pool of connections per URL. It holds no key and no cookie, so projects can share it."""
    http = openai.DefaultHttpxClient(follow_redirects=False)
    http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    return openai.OpenAI(base_url=base_url, api_key="unused", max_retries=0, http_client=http)


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    base_url: str
    key: Callable[[], str | None] = field(repr=False)
    """Asked at every call, because a role's token expires."""

    def post(self, path: str, body: Json, deadline: Deadline, *, attempts: int = ATTEMPTS) -> Json:
        """Tries again after a failure that may pass, while the deadline leaves room."""
        pause = FIRST_PAUSE_SECONDS
        with self._translated(deadline):
            for _ in range(attempts - 1):
                try:
                    return self._post_once(path, body, deadline)
                except (ProviderRefused, _Unreachable) as error:
                    wait = max((error.retry_after_ms or 0) / 1000, pause * random.uniform(0.5, 1))
                    lasting = isinstance(error, ProviderRefused) and error.status not in _PASSING_STATUSES
                    if lasting or wait > deadline.left() / 2:
                        raise
                time.sleep(wait)
                pause *= 2
            return self._post_once(path, body, deadline)

    def events(self, path: str, body: Json, patience: float) -> Generator[Json, None, None]:
        """A stream's events. A refusal is raised here, before any is read; closing hangs up."""
        events = self._events(path, body, Deadline(patience))
        next(events)
        return events

    def _events(self, path: str, body: Json, deadline: Deadline) -> Generator[Json, None, None]:
        with self._translated(deadline):
            key = self.key()
            with closing(deadline.run(lambda: self._open(path, body, key, deadline))) as response:
                # `events` stops here, so that closing an unread stream also frees its connection.
                yield {}
                finished = False
                for event in httpx2.EventSource(response):
                    if event.data.strip() == "[DONE]":
                        return
                    if event.data:
                        finished = finished or bool(_FINISHED.search(event.data))
                        yield self._parsed(event.data, key)
                if not finished:
                    raise ProviderError(f"The model provider ({self.provider}) ended its reply early.")

    def _post_once(self, path: str, body: Json, deadline: Deadline) -> Json:
        def exchange() -> Json:
            key = self.key()
            received = bytearray()
            with closing(self._open(path, body, key, deadline)) as response:
                for piece in response.iter_bytes():
                    deadline.left()
                    received += piece
                    if len(received) > MAX_REPLY_BYTES:
                        raise unreadable(self.provider)
            return self._parsed(received, key)

        with self._translated(deadline):
            return deadline.run(exchange)

    def _open(self, path: str, body: Json, key: str | None, deadline: Deadline) -> httpx2.Response:
        left = deadline.left()
        headers: dict[str, str | openai.Omit] = {
            "Authorization": f"Bearer {key}" if key else openai.omit,
            # The library takes these from the operator's environment; a project's key is not theirs.
            "OpenAI-Organization": openai.omit,
            "OpenAI-Project": openai.omit,
        }
        timeout = httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS))
        try:
            return _client(self.base_url).post(
                path,
                cast_to=httpx2.Response,
                body=body,
                options={"headers": headers, "timeout": timeout},
                stream=True,
            )
        except openai.APIStatusError as error:
            response = error.response
        raise self._refusal(response.status_code, response.text, key, _retry_after_ms(response.headers))

    def _parsed(self, text: str | bytearray, key: str | None) -> Json:
        try:
            reply = json.loads(text)
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise unreadable(self.provider)
        if reply.get("error"):
            # Gateways that have already sent 200 report a failure in the body.
            raise self._refusal(502, json.dumps(reply), key)
        return reply

    def _refusal(
        self, status: int, text: str, key: str | None, retry_after_ms: int | None = None
    ) -> ProviderRefused:
        # A placeholder such as "x", given to a server that needs no key, would match ordinary words.
        text = text.replace(key, "[key]") if key and len(key) >= 8 else text
        text = _STARRED_KEY.sub("[key]", text)
        try:
            body = json.loads(text)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            body = {"error": {"message": text[:2000], "type": "api_error", "code": ProviderError.code}}
        return ProviderRefused(self.provider, status if status >= 400 else 502, body, retry_after_ms)

    @contextmanager
    def _translated(self, deadline: Deadline) -> Iterator[None]:
        """Causes are cut off because a traceback would print them, and they can quote a header."""
        try:
            yield
        except (TimeoutError, openai.APITimeoutError, httpx2.TimeoutException):
            raise ProviderError(
                f"The model provider ({self.provider}) did not answer in time ({deadline.seconds:g} s)."
            ) from None
        except (openai.OpenAIError, httpx2.HTTPError):
            raise _Unreachable(f"The connection to the model provider ({self.provider}) failed.") from None


def _retry_after_ms(headers: Mapping[str, str]) -> int | None:
    try:
        return max(0, round(float(headers["retry-after"]) * 1000))
    except (KeyError, ValueError, OverflowError):
        return None
