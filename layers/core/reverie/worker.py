"""What a host runs in the background: job steps, queued tasks and upkeep.

The tables name their functions as text, so that a Lambda imports only the work that it is given.
"""

import logging
from contextlib import suppress
from pkgutil import resolve_name
from typing import NamedTuple

from msgspec.structs import replace

from reverie import clock
from reverie.engine import Engine
from reverie.errors import ReverieError
from reverie.jobs.job import JOB_LANE, get_job, job_row, launch
from reverie.jobs.protocol import Task
from reverie.memory import retention
from reverie.memory.forget import clear_traces
from reverie.scope import keys
from reverie.scope.commit import EXPIRY_LANE, STAGE_LANE
from reverie.store.protocol import ConditionFailed, Key
from reverie.tenancy.project_store import project_of
from reverie.tenancy.scopes import change_scope
from reverie.tenancy.tenant import Tenant, act_for


class TaskKind(NamedTuple):
    run: str
    """Takes the tenant and the task. If it raises, the task is delivered again."""
    give_up: str
    """Takes the same, when every delivery has failed."""
    resume: str | None = None
    """Takes the same, when a host that was stopped finds the task still queued."""


JOB_STEPS = {
    "forget": "reverie.memory.forget:sweep_step",
    "retention": "reverie.memory.retention:expire_step",
    "reschedule": "reverie.memory.retention:reschedule_step",
    "export": "reverie.transfer.exports:export_step",
    "person_export": "reverie.transfer.exports:export_step",
    "person_forget": "reverie.transfer.erasure:erase_step",
    "smith_erase": "reverie.smiths.erasure:erase_step",
    "reembed": "reverie.memory.embedding:reembed_step",
}
TASK_KINDS = {
    "writeback": TaskKind(
        "reverie.writeback.applying:run",
        "reverie.writeback.applying:give_up",
        "reverie.writeback.applying:resume",
    ),
    "consolidation": TaskKind("reverie.smiths.consolidation:run", "reverie.smiths.consolidation:give_up"),
}

_UPKEEP_BATCH = 100
_log = logging.getLogger(__name__)


def run_step(engine: Engine, project_id: str, job_id: str) -> bool:
    """Advances a job by one step, and returns whether it has ended. Safe to run twice, even at once."""
    tenant = act_for(engine, project_id)
    job = get_job(tenant, job_id)
    if job.status == "pending":
        with suppress(ConditionFailed):  # Another runner took this step first.
            resolve_name(JOB_STEPS[job.kind])(tenant, job)
    return get_job(tenant, job_id).status != "pending"


def run_task(engine: Engine, task: Task) -> None:
    resolve_name(TASK_KINDS[task.kind].run)(act_for(engine, task.project), task)


def give_up_task(engine: Engine, task: Task) -> None:
    resolve_name(TASK_KINDS[task.kind].give_up)(act_for(engine, task.project), task)


def resume_task(engine: Engine, task: Task) -> None:
    if resume := TASK_KINDS[task.kind].resume:
        resolve_name(resume)(act_for(engine, task.project), task)


def upkeep(engine: Engine) -> bool:
    """Does a batch of whatever has fallen due, and returns whether more may be waiting."""
    more = False
    for lane, attend in ((JOB_LANE, _restart_job), (STAGE_LANE, _settle_stage), (EXPIRY_LANE, _expire)):
        due = engine.store.due(lane, clock.now(), limit=_UPKEEP_BATCH)
        failures = 0
        for key in due:
            try:
                attend(act_for(engine, project_of(key.partition)), key)
            except (ReverieError, ConditionFailed) as error:
                failures += 1
                _log.warning("Upkeep of %s failed: %s", lane, type(error).__name__)
        more |= len(due) == _UPKEEP_BATCH and not failures
    return more


def _restart_job(tenant: Tenant, key: Key) -> None:
    job = get_job(tenant, key.sort)
    if job.status == "pending":
        tenant.store.transact([job_row(tenant, replace(job, version=job.version + 1))])
        launch(tenant, job)


def _settle_stage(tenant: Tenant, key: Key) -> None:
    """Opening the scope applies a stage that was decided. Moving its version on dooms one that was not."""
    locator = key.partition[-keys.LOCATOR_DIGITS :]
    if tenant.store.get([key])[0]:
        change_scope(tenant, locator, lambda change: None)
        clear_traces(tenant, locator)


def _expire(tenant: Tenant, key: Key) -> None:
    retention.expire(tenant, key.partition[-keys.LOCATOR_DIGITS :])
