"""The state of jobs."""

from typing import Literal

from reverie.api.paging import Paged
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Timestamp
from reverie.jobs.export_files import download_url
from reverie.jobs.job import Job, get_job, newest_jobs

route = Router("user", "smith")


class JobReply(CamelReply):
    job_id: str
    kind: str
    status: Literal["pending", "success", "error"]
    count: int
    counts: dict[str, int]
    error: str | None
    download_url: str | None
    created_at: Timestamp
    finished_at: Timestamp | None


class JobStarted(CamelReply):
    job_id: str


class JobsReply(CamelReply):
    data: list[JobReply]
    next_cursor: str | None


@route("GET", "/v1/memory/jobs/{jobId}", permission="memories:read")
def fetch_job(call: Call) -> JobReply:
    """See how far a forget, an export or another job has come."""
    return _described(call, get_job(call.tenant, call.param("jobId")))


@route("GET", "/v1/memory/jobs", access=("key",))
def list_jobs(call: Call, request: Paged) -> JobsReply:
    """List the project's jobs, newest first."""
    page, next_cursor = request.page(
        newest_jobs(call.tenant, request.after_id, request.limit + 1), lambda job: job.id
    )
    return JobsReply(data=[_described(call, job) for job in page], next_cursor=next_cursor)


def _described(call: Call, job: Job) -> JobReply:
    link = download_url(call.tenant, job)
    return JobReply(
        job_id=job.id,
        kind=job.kind,
        status="error" if job.error else job.status,
        count=job.count,
        counts=job.counts,
        error=job.error,
        download_url=call.request.base_url + link if link and link.startswith("/") else link,
        created_at=job.created_at,
        finished_at=job.finished_at,
    )
