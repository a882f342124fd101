"""`make deploy`: checks the account for what would fail a deployment late, then runs the CDK toolkit."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from infra.context import read_context
from infra.packaging.tools import ROOT
from infra.settings import BadSettings, Settings, settings_from
from reverie.aws.clients import error_code
from reverie.aws.environment import VARIABLES_OUTPUT, Variable

TOOLKIT_VERSION = "2.1149.0"
"""It must be new enough to read what the locked aws-cdk-lib writes."""
_BOOTSTRAP_MARK = "/cdk-bootstrap/hnb659fds/version"
_USUAL_CONCURRENCY = 100


class NotReady(Exception):
    pass


def deploy(arguments: Sequence[str]) -> int:
    settings, session = settings_from(read_context(arguments)), boto3.Session()
    target = identify(session)
    print(f"Deploying {settings.stack_name} to {target}", file=sys.stderr)
    for warning in check(settings, session):
        print(f"Warning: {warning}", file=sys.stderr)
    if not is_bootstrapped(session) and (status := toolkit("bootstrap", target, "--app", "")):
        return status
    if status := toolkit("deploy", *arguments):
        return status
    print(f"Make a project and its key:\n  .venv/bin/reverie projects create NAME --env {settings.env}")
    return 0


def toolkit(*arguments: str) -> int:
    if (npx := shutil.which("npx")) is None:
        raise NotReady("The CDK needs Node.js 20 or later, with npx.")
    return subprocess.run([npx, "--yes", f"aws-cdk@{TOOLKIT_VERSION}", *arguments], cwd=ROOT).returncode


def identify(session: boto3.Session) -> str:
    if not session.region_name:
        raise NotReady("No region is chosen. Set AWS_REGION, or give your AWS profile one.")
    try:
        return f"aws://{session.client('sts').get_caller_identity()['Account']}/{session.region_name}"
    except (BotoCoreError, ClientError) as error:
        raise NotReady(f"AWS did not accept any credentials ({error_code(error)}). Sign in first.") from None


def is_bootstrapped(session: boto3.Session) -> bool:
    """If we may not look, someone else runs this account, and its bootstrap is theirs to make."""
    try:
        session.client("ssm").get_parameter(Name=_BOOTSTRAP_MARK)
    except ClientError as error:
        return error_code(error) != "ParameterNotFound"
    return True


def check(settings: Settings, session: boto3.Session) -> list[str]:
    """Raises for what must fail, and returns warnings. A look that is denied proves nothing."""
    warnings: list[str] = []
    for look in (_concurrency, _model_secret, _certificate, _same_index):
        try:
            warnings += look(settings, session)
        except ClientError as error:
            warnings.append(f"{error.operation_name} could not be checked ({error_code(error)}).")
    return warnings


def _concurrency(settings: Settings, session: boto3.Session) -> list[str]:
    limit = session.client("lambda").get_account_settings()["AccountLimit"]["ConcurrentExecutions"]
    advice = (
        f"This account runs only {limit} functions at once, and refuses the rest. Raise it in Service Quotas."
    )
    return [advice] if limit < _USUAL_CONCURRENCY else []


def _model_secret(settings: Settings, session: boto3.Session) -> list[str]:
    if settings.model_secret:
        secrets = session.client("secretsmanager")
        try:
            secrets.describe_secret(SecretId=settings.model_secret)
        except secrets.exceptions.ResourceNotFoundException:
            raise NotReady(
                f"`model_secret` names no secret in {session.region_name}. Create it first."
            ) from None
    return []


def _certificate(settings: Settings, session: boto3.Session) -> list[str]:
    if settings.certificate_arn and settings.certificate_arn.split(":")[3] != session.region_name:
        raise NotReady(f"`certificate_arn` must be in {session.region_name}, where the API is.")
    return []


def _same_index(settings: Settings, session: boto3.Session) -> list[str]:
    """A forgotten `-c index=embedded` would start a domain that is billed by the hour."""
    try:
        stack = session.client("cloudformation").describe_stacks(StackName=settings.stack_name)["Stacks"][0]
    except ClientError as error:
        if error_code(error) == "ValidationError":
            return []
        raise
    outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", [])}
    deployed = json.loads(outputs.get(VARIABLES_OUTPUT, "{}")).get(Variable.INDEX, settings.index)
    if deployed != settings.index and "index" not in settings.model_fields_set:
        raise NotReady(f"{settings.stack_name} has `-c index={deployed}`. Repeat that, or name another.")
    return []


def main(command: str, *arguments: str) -> int:
    # The toolkit prefers AWS_REGION, which boto3 does not read.
    if region := os.environ.get("AWS_REGION"):
        os.environ["AWS_DEFAULT_REGION"] = region
    try:
        return deploy(arguments) if command == "deploy" else toolkit(command, *arguments)
    except (BadSettings, NotReady, BotoCoreError) as problem:
        sys.exit(f"Error: {problem}")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
