"""The state machine that runs a job, as plain data, so that an emulator can run the very same one."""

from typing import Any

# A run's history ends at 25,000 events. A step leaves 9, and 3 more for each retry.
STEPS_PER_EXECUTION = 500

# Together the waits stay under the two minutes after which upkeep starts a stalled job again.
_RETRY = {"ErrorEquals": ["States.ALL"], "IntervalSeconds": 2, "BackoffRate": 2, "MaxAttempts": 5}
_JOB = {"project.$": "$.project", "job_id.$": "$.job_id"}


def workflow_definition(step_arn: str, steps_per_execution: int = STEPS_PER_EXECUTION) -> dict[str, Any]:
    """Calls the function `step_arn` with `{"project", "job_id"}` until it answers that the job has ended."""
    return {
        "Comment": "Advances a Reverie job one step at a time. Its input and history hold only ids.",
        "StartAt": "Begin",
        "States": {
            "Begin": {"Type": "Pass", "Parameters": {**_JOB, "steps": 1}, "Next": "Step"},
            "Step": {
                "Type": "Task",
                "Resource": step_arn,
                "Parameters": _JOB,
                "ResultPath": "$.step",
                "Retry": [_RETRY],
                "Next": "Ended?",
            },
            "Ended?": {
                "Type": "Choice",
                "Choices": [
                    {"Variable": "$.step.ended", "BooleanEquals": True, "Next": "Done"},
                    {"Variable": "$.steps", "NumericLessThan": steps_per_execution, "Next": "Count"},
                ],
                "Default": "Continue as a new execution",
            },
            "Count": {
                "Type": "Pass",
                "Parameters": {**_JOB, "steps.$": "States.MathAdd($.steps, 1)"},
                "Next": "Step",
            },
            "Continue as a new execution": {
                "Type": "Task",
                "Resource": "arn:aws:states:::states:startExecution",
                "Parameters": {
                    "StateMachineArn.$": "$$.StateMachine.Id",
                    "Name.$": "States.UUID()",
                    "Input": _JOB,
                },
                "Retry": [_RETRY],
                "End": True,
            },
            "Done": {"Type": "Succeed"},
        },
    }
