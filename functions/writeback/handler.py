from reverie.aws.observability import observed
from reverie.aws.tasks import run_tasks

handler = observed("writeback", run_tasks)
