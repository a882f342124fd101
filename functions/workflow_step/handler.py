from reverie.aws.observability import observed
from reverie.aws.steps import run_step

handler = observed("workflow_step", run_step)
