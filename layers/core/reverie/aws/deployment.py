"""Reaching a deployed stack from the operator's machine, with the operator's AWS credentials."""

import json
import os

from botocore.exceptions import BotoCoreError, ClientError, NoRegionError

from reverie.aws.clients import error_code, new_client
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import VARIABLES_OUTPUT, stack_name
from reverie.errors import NotFound, Unavailable
from reverie.store.dynamodb_scan import PATIENCE_SECONDS


def deployed_engine(env: str) -> AwsEngine:
    name = stack_name(env)
    try:
        # The CDK prefers AWS_REGION to a profile's, and boto3 does not read it.
        client = new_client(
            "cloudformation", os.environ.get("AWS_REGION"), connect_timeout=5, read_timeout=20
        )
        region = client.meta.region_name
        (stack,) = client.describe_stacks(StackName=name)["Stacks"]
    except NoRegionError:
        raise Unavailable("No AWS region is chosen. Set AWS_REGION, or give your profile one.") from None
    except (BotoCoreError, ClientError) as error:
        if error_code(error) == "ValidationError":
            raise NotFound(f"There is no stack {name} in {region}. Check --env and AWS_REGION.") from None
        raise Unavailable(
            f"The stack {name} cannot be read ({error_code(error)}). Check your AWS credentials."
        ) from None
    outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", [])}
    if VARIABLES_OUTPUT not in outputs:
        raise Unavailable(f"The stack {name} is not ready: its status is {stack['StackStatus']}.")
    return AwsEngine(
        {**json.loads(outputs[VARIABLES_OUTPUT]), "AWS_REGION": region}, retry_seconds=PATIENCE_SECONDS
    )
