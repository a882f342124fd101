"""The handlers that advance jobs: a workflow's step, and the scheduled upkeep."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from reverie import worker
from reverie.aws.engine import function_engine
from reverie.aws.observability import Event, logger

_UPKEEP_BATCHES = 10
"""The list of what is due lags, so it can show a full batch that has just been done."""
_BATCH_MILLISECONDS = 30_000


def run_step(event: Event, context: LambdaContext) -> Event:
    project, job_id = event["project"], event["job_id"]
    has_ended = worker.run_step(function_engine(), project, job_id)
    logger.info("Step run", project=project, job_id=job_id, ended=has_ended)
    return {"project": project, "job_id": job_id, "ended": has_ended}


def keep_up(event: Event, context: LambdaContext) -> None:
    for _ in range(_UPKEEP_BATCHES):
        if (
            not worker.upkeep(function_engine())
            or context.get_remaining_time_in_millis() < _BATCH_MILLISECONDS
        ):
            return
