"""The state machine that runs every kind of job: forgets, exports, retention and re-embedding."""

import json

from aws_cdk import ArnFormat, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from infra.nag import accept, accept_wildcards
from infra.workflow_definition import workflow_definition


def state_machine_arn(stack: Stack) -> str:
    """Spelt out, because the machine starts itself, and a reference would be circular."""
    return stack.format_arn(
        service="states",
        resource="stateMachine",
        resource_name=_name(stack),
        arn_format=ArnFormat.COLON_RESOURCE_NAME,
    )


class Workflows(Construct):
    def __init__(self, scope: Construct, step: lambda_.Function) -> None:
        super().__init__(scope, "Workflows")
        stack = Stack.of(self)
        self.jobs = sfn.StateMachine(
            self,
            "Jobs",
            state_machine_name=_name(stack),
            definition_body=sfn.DefinitionBody.from_string(json.dumps(workflow_definition("${StepArn}"))),
            definition_substitutions={"StepArn": step.function_arn},
            tracing_enabled=True,
        )
        for action, resource in (
            ("lambda:InvokeFunction", step.function_arn),
            ("states:StartExecution", state_machine_arn(stack)),
        ):
            self.jobs.add_to_role_policy(iam.PolicyStatement(actions=[action], resources=[resource]))
        accept(self.jobs, "SF1", because="Each run keeps its own history, and each step logs itself.")
        accept_wildcards(self.jobs, ["*"], because="X-Ray's actions take no resource.")


def _name(stack: Stack) -> str:
    return f"{stack.stack_name}-jobs"
