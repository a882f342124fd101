"""One call to the service, as a plan: encoding, retries and decoding."""

import os
import random
import re
from collections.abc import Mapping
from datetime import date, datetime
from functools import lru_cache
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

import httpx2
import msgspec

from reverie_client._errors import (
    APIError,
    ConfigurationError,
    NotFoundError,
    ReverieError,
    reading,
    refusal,
    unanswered,
)
from reverie_client._plans import D, Pause, Plan, Send

T = TypeVar("T")

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_LONGEST_RETRY_AFTER = 20
_CONNECT_SECONDS = 5


class Service:
    def __init__(
        self,
        api_key: str | None,
        base_url: str | None,
        headers: Mapping[str, str] | None,
        timeout: float,
        max_retries: int,
    ) -> None:
        self.base_url = _checked_url(os.environ.get("REVERIE_URL", "") if base_url is None else base_url)
        key = _checked_key(os.environ.get("REVERIE_API_KEY", "") if api_key is None else api_key)
        self._headers = {
            "authorization": f"Bearer {key}",
            "content-type": "application/json",
            "ic-api-version": "2026-05-01",
            "user-agent": "reverie-python",
            **{name.lower(): value for name, value in (headers or {}).items()},
        }
        self._extensions = {
            "timeout": httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)).as_dict()
        }
        self._max_retries = max_retries

    def call(
        self,
        method: str,
        path: str,
        reply: type[T],
        fields: Mapping[str, Any] | None = None,
        *,
        repeatable: bool = True,
    ) -> Plan[T]:
        response = yield from self.send(self.request(method, path, fields), repeatable=repeatable)
        return decoded(response, reply)

    def delete(self, path: str) -> Plan[None]:
        """A retry that finds nothing has succeeded, if an earlier attempt may have taken effect."""
        yield from self.send(self.request("DELETE", path), deletes=True)

    def request(self, method: str, path: str, fields: Mapping[str, Any] | None = None) -> httpx2.Request:
        fields = dict(fields or {})
        headers, url, body = self._headers, self.base_url + path, None
        if method == "POST":
            headers = {
                **headers,
                "idempotency-key": fields.pop("idempotency_key", None) or os.urandom(16).hex(),
            }
        if method not in ("GET", "DELETE"):
            body = msgspec.json.encode(fields, enc_hook=_as_builtin)
        elif fields:
            url += "?" + urlencode({name: value for name, value in fields.items() if value is not None})
        return httpx2.Request(
            method, _parsed(url), headers=headers, content=body, extensions=self._extensions
        )

    def anonymous_request(self, link: str) -> httpx2.Request:
        """For a signed link, which may be on another host and must not be sent the key."""
        return httpx2.Request("GET", link, extensions=self._extensions)

    def send(
        self, request: httpx2.Request, *, repeatable: bool = True, stream: bool = False, deletes: bool = False
    ) -> Plan[httpx2.Response]:
        """A call that is not `repeatable` is retried only when it is known to have had no effect."""
        attempt, may_have_landed = 0, False
        while True:
            outcome: httpx2.Response | httpx2.RequestError = yield Send(request, stream)
            error: ReverieError
            if isinstance(outcome, httpx2.RequestError):
                error = unanswered(outcome, request.url)
                error.__cause__ = outcome
                had_no_effect, may_pass = isinstance(outcome, _NEVER_SENT), True
            elif outcome.is_success or (deletes and may_have_landed and outcome.status_code == 404):
                return outcome
            else:
                error = refusal(outcome)
                had_no_effect, may_pass = error.status == 429, _may_pass(error)
            if attempt >= self._max_retries or not may_pass or not (repeatable or had_no_effect):
                raise error
            may_have_landed |= not had_no_effect
            asked_for = error.retry_after if isinstance(error, APIError) else None
            yield Pause(max(asked_for or 0, min(0.25 * 2**attempt, 4) * random.uniform(0.5, 1)))
            attempt += 1


class Resource(Generic[D]):
    def __init__(self, service: Service, driver: D) -> None:
        self._service = service
        self._driver: D = driver


def _may_pass(error: APIError) -> bool:
    if error.code in ("memory_quota_exceeded", "provider_not_configured"):
        return False
    return (error.status == 429 or error.status >= 500) and (error.retry_after or 0) <= _LONGEST_RETRY_AFTER


def decoded(response: httpx2.Response, reply: type[T]) -> T:
    with reading(response):
        return msgspec.json.decode(response.content or b"null", type=reply)


def camel(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Options as the memory routes name them. `metadata` is the caller's own, and stays as it is."""
    return {
        _camel_name(name): value if name == "metadata" else _camel_value(value)
        for name, value in fields.items()
    }


def segment(id: str) -> str:
    """An id as one step of a path. It may come from a model, so it must not be able to name another route."""
    if not re.fullmatch(r"[^/.][^/]*", id):
        error = NotFoundError("There is nothing with that id.")
        error.status, error.code, error.details = 404, "not_found", {}
        error.param = error.request_id = error.retry_after = None
        raise error
    return quote(id, safe="")


@lru_cache(maxsize=256)
def _camel_name(name: str) -> str:
    return name if name == "idempotency_key" else re.sub(r"_(.)", lambda match: match[1].upper(), name)


def _camel_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.astimezone()).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return camel(value)
    return list(map(_camel_value, value)) if isinstance(value, list | tuple) else value


def _as_builtin(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return float(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


_parsed = lru_cache(maxsize=64)(httpx2.URL)


def _checked_url(url: str) -> str:
    if not (url := url.strip()):
        raise ConfigurationError("Pass `base_url`, or set REVERIE_URL.")
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL as problem:
        raise ConfigurationError(f"The service's URL is malformed. {problem}") from None
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.query or parsed.fragment:
        raise ConfigurationError("The service's URL must look like https://host or https://host/path.")
    return url.rstrip("/")


def _checked_key(key: str) -> str:
    if not (key := key.strip()):
        raise ConfigurationError("Pass `api_key`, or set REVERIE_API_KEY.")
    if not re.fullmatch(r"[ -~]+", key):
        raise ConfigurationError("The API key holds a character that no key has. Copy it again.")
    return key
