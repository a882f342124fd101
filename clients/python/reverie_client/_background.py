"""`client.receipts` and `client.jobs`: work that ends after the call that began it."""

import time
from collections.abc import Callable
from typing import TypeVar

from reverie_client._errors import TimedOutError, WorkFailedError
from reverie_client._iterables import RawBytes, Stream
from reverie_client._plans import D, Pause, Plan, operation
from reverie_client._service import Resource, segment
from reverie_client.replies import Job, Receipt

Work = TypeVar("Work", Job, Receipt)


class Receipts(Resource[D]):
    def _get(self, request_id: str) -> Plan[Receipt]:
        return self._service.call("GET", f"/v1/memory/writes/{segment(request_id)}", Receipt)

    get = operation(_get)

    @operation
    def wait(self, request_id: str, *, timeout: float = 120) -> Plan[Receipt]:
        """The receipt once it has succeeded. Raises `WorkFailedError` or `TimedOutError` otherwise."""
        return _succeeded(lambda: self._get(request_id), f"Write {request_id}", timeout)


class Jobs(Resource[D]):
    def _get(self, job_id: str) -> Plan[Job]:
        return self._service.call("GET", f"/v1/memory/jobs/{segment(job_id)}", Job)

    get = operation(_get)

    @operation
    def wait(self, job_id: str, *, timeout: float = 3600) -> Plan[Job]:
        """The job once it has succeeded. Raises `WorkFailedError` or `TimedOutError` otherwise."""
        return _succeeded(lambda: self._get(job_id), f"Job {job_id}", timeout)

    @operation
    def download(self, job_id: str, *, timeout: float = 3600) -> Plan[Stream[bytes]]:
        """Waits for an export, then streams its JSON Lines file in chunks of bytes."""
        job = yield from _succeeded(lambda: self._get(job_id), f"Job {job_id}", timeout)
        if job.download_url is None:
            raise WorkFailedError(f"Job {job_id} has no file. An export's file lasts a day.")
        response = yield from self._service.send(
            self._service.anonymous_request(job.download_url), stream=True
        )
        return Stream(response, RawBytes())


def _succeeded(get: Callable[[], Plan[Work]], name: str, timeout: float) -> Plan[Work]:
    give_up_at, pause = time.monotonic() + timeout, 0.02
    while (work := (yield from get())).status == "pending":
        if (left := give_up_at - time.monotonic()) <= 0:
            raise TimedOutError(f"{name} is still pending after {timeout:g} s.")
        yield Pause(min(pause, left))
        pause = min(pause * 1.5, 2)
    if work.status == "error":
        code, reason = (work.error, work.message) if isinstance(work, Receipt) else (None, work.error)
        error = WorkFailedError(f"{name} failed: {reason}")
        error.code = code
        raise error
    return work
