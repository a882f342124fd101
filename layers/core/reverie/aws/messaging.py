"""Handing work to SQS and Step Functions."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

from msgspec import json

from reverie.aws.clients import reporting_outages
from reverie.jobs.protocol import Recalled, Task
from reverie.scope.keys import digest

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient
    from mypy_boto3_stepfunctions import SFNClient


class _Fifo:
    def __init__(self, client: SQSClient, url: str) -> None:
        self._client = client
        self._url = url

    def _send(self, message: Task | Recalled, group: str) -> None:
        with reporting_outages("The queue"):
            self._client.send_message(
                QueueUrl=self._url,
                MessageBody=json.encode(message).decode(),
                MessageGroupId=digest(message.project, group),
                # boto3's retries share this. A task's own id would drop a replay made within five minutes.
                MessageDeduplicationId=secrets.token_hex(16),
            )


class SqsQueue(_Fifo):
    def send(self, task: Task) -> None:
        self._send(task, task.group)

    def deliver_again(self, receipt_handle: str, seconds: int) -> None:
        with reporting_outages("The queue"):
            self._client.change_message_visibility(
                QueueUrl=self._url, ReceiptHandle=receipt_handle, VisibilityTimeout=seconds
            )


class SqsUseLog(_Fifo):
    def record(self, recalled: Recalled) -> None:
        self._send(recalled, recalled.locator)


class StepFunctions:
    def __init__(self, client: SFNClient, state_machine_arn: str) -> None:
        self._client = client
        self._arn = state_machine_arn

    def start(self, kind: str, project: str, job_id: str) -> None:
        with reporting_outages("Step Functions"):
            self._client.start_execution(
                stateMachineArn=self._arn,
                # A name is taken for 90 days, and a stalled job must be able to start again.
                name=f"{kind}-{job_id}-{secrets.token_hex(4)}",
                input=json.encode({"project": project, "job_id": job_id}).decode(),
            )
