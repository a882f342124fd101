"""`reverie doctor`."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

import click

from reverie.cli.connection import client_command
from reverie.cli.options import json_option, printable, show
from reverie_client import (
    APIError,
    NotFoundError,
    Reverie,
    ReverieError,
    TransportError,
    WorkFailedError,
)

_FACT = "The user keeps bees on an allotment."
_QUESTION = "Do I keep bees?"

_MODEL_ADVICE = (
    "The model provider failed. Check REVERIE_MODEL and the provider's key, or on AWS that the account has "
    "access to the model in Bedrock, in this region."
)
_QUOTA_ADVICE = "The project is out of quota. Raise its tier or caps with `reverie projects update`."
_ADVICE_BY_CODE = {
    "missing_api_key": "Something between here and the service drops the Authorization header.",
    "invalid_api_key": "The key is unknown here, or was revoked. Make one with `reverie keys add`.",
    "insufficient_scope": "This is a user or smith token. Run the check with a project key.",
    "memory_disabled": "Memory is off for this project. Turn `enabled` on in the console's Controls tab.",
    "memory_quota_exceeded": _QUOTA_ADVICE,
    "memory_ops_quota_exceeded": _QUOTA_ADVICE,
    "provider_error": _MODEL_ADVICE,
    "provider_not_configured": _MODEL_ADVICE,
}
_URL_ADVICE = (
    "Check that the service is running and that the URL is its root, with no /v1. On AWS it is the URL that "
    "the deployment printed, stage included."
)


class _Broken(Exception):
    """The service answered, but wrongly."""


@dataclass(frozen=True)
class _Result:
    check: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""
    advice: str | None = None
    ms: int = 0


class _Checks:
    """Each check stands alone, so that one fault shows as one failure."""

    def __init__(self, client: Reverie, patience: float) -> None:
        self.user = f"reverie-doctor-{uuid.uuid4()}"
        self._client, self._memory, self._patience = client, client.memory, patience

    def connect(self) -> str:
        return f"{self._client.base_url} took the key, on the {self._memory.usage().tier} tier"

    def remember(self) -> str:
        reply = self._memory.remember(self.user, user="I live in Porto and I am allergic to peanuts.")
        if not reply.written:
            raise _Broken("Two plain facts went in, and none was stored.")
        return f"{reply.count} stored, extracted by {reply.model} ({reply.provider})"

    def recall(self) -> str:
        written = self._memory.write(user_id=self.user, content=_FACT)
        if written.content not in self._memory.recall(self.user, _QUESTION):
            raise _Broken("A fact that was just stored was not recalled.")
        return "a new fact came back at once"

    def receipt(self) -> str:
        queued = self._memory.remember_later(self.user, user="I play the cello.")
        receipt = self._client.receipts.wait(queued.request_id, timeout=self._patience)
        return f"a queued write ended, with {receipt.written} stored"

    def export(self) -> str:
        stored = self._memory.list(user_id=self.user).memories
        job_id = self._memory.start_export(user_id=self.user).job_id
        file = b"".join(self._client.jobs.download(job_id, timeout=self._patience))
        if any(memory.id.encode() not in file for memory in stored):
            raise _Broken("The exported file lacks a stored memory.")
        return f"a file of {len(file):,} bytes was made and downloaded"

    def forget(self) -> str:
        reply = self._memory.forget_by_filter(user_id=self.user)
        if reply.job_id:
            self._client.jobs.wait(reply.job_id, timeout=self._patience)
        if self._memory.list(user_id=self.user).memories:
            raise _Broken("Memories remain after they were forgotten.")
        return "the throwaway user was erased"


# What to look at when the error itself does not say.
_WHERE_TO_LOOK = {
    "connect": "The service cannot read its table. Check its log.",
    "remember": "Check the project's extractionModel, extractionPrompt and minImportance, then the log of "
    "the server, or on AWS of the remember function.",
    "recall": "Check the project's embeddingModel, then the server's log. On AWS, check the recall "
    "function's log and the OpenSearch domain's health.",
    "receipt": "Queued writes are not being completed. Check the server's log. On AWS, check the writeback "
    "function's log, its queue trigger and the dead-letter queue.",
    "export": "Check the server's log and free disk. On AWS, check the workflow's executions in Step "
    "Functions, and that this machine can reach S3.",
    "forget": "Check the log of the server, or on AWS of the forget function. Then erase the throwaway "
    "user with `reverie forget --user {user}`.",
}


@click.command()
@click.option(
    "--wait", type=click.FloatRange(min=0), default=60, help="Seconds to wait for each background task."
)
@json_option
@client_command()
def doctor(client: Reverie, wait: float, as_json: bool) -> None:
    """Check a service from end to end, and say what to fix.

    Runs remember, recall, a queued write, an export and a forget under a throwaway user, whom it then
    erases. That costs three writes and one search. Exits with 1 if any check fails.

    \b
      reverie doctor --url https://memory.example.com
    """
    checks = _Checks(client, wait)
    results: list[_Result] = []
    for name in _WHERE_TO_LOOK:
        if results and results[0].status == "failed":
            results.append(_Result(name, "skipped"))
        else:
            results.append(_run(name, getattr(checks, name), checks.user))
        if not as_json:
            _print(results[-1])
    is_healthy = all(result.status == "ok" for result in results)
    if as_json:
        show({"healthy": is_healthy, "checks": list(map(asdict, results))}, as_json)
    elif is_healthy:
        click.echo("\nEverything works.")
    raise SystemExit(0 if is_healthy else 1)


def _run(name: str, check: Callable[[], str], user: str) -> _Result:
    started = time.perf_counter()
    try:
        detail, advice = check(), None
    except (ReverieError, _Broken) as error:
        detail, advice = str(error), _advice(name, error) or _WHERE_TO_LOOK[name].format(user=user)
        if isinstance(error, APIError) and error.request_id and error.request_id not in detail:
            detail += f" (request {error.request_id})"
    return _Result(
        name, "failed" if advice else "ok", detail, advice, round((time.perf_counter() - started) * 1000)
    )


def _advice(name: str, error: Exception) -> str | None:
    if isinstance(error, APIError | WorkFailedError) and error.code in _ADVICE_BY_CODE:
        return _ADVICE_BY_CODE[error.code]
    is_foreign = isinstance(error, TransportError | NotFoundError) or getattr(error, "code", "") is None
    return _URL_ADVICE if name == "connect" and is_foreign else None


def _print(result: _Result) -> None:
    colour = {"ok": "green", "failed": "red", "skipped": "yellow"}[result.status]
    took = "" if result.status == "skipped" else f"{result.ms:>6} ms"
    status = click.style(f"{result.status:<8}", fg=colour)
    click.echo(f"{status}{result.check:<9}{took}  {printable(result.detail)}".rstrip())
    if result.advice:
        click.echo(click.wrap_text(result.advice, 100, " " * 8, " " * 8))
