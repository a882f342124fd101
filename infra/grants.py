"""What each kind of access gives a function: statements for its policy, and variables for its environment."""

from typing import NamedTuple

from aws_cdk import ArnFormat, Aws, Stack

from infra.function_specs import Access
from infra.queues import Queues
from infra.search import Search
from infra.settings import Settings
from infra.storage import Storage
from infra.workflows import state_machine_arn
from reverie.aws.environment import DEFAULT_INDEX_PREFIX, Variable
from reverie.models.catalog import BEDROCK
from reverie.store.dynamodb_items import DUE_INDEX


class Allow(NamedTuple):
    actions: str
    """Separated by spaces."""
    resources: list[str]
    wildcard_reason: str = ""


class Grant(NamedTuple):
    allows: list[Allow]
    variables: dict[str, str] = {}  # noqa: RUF012


# A transaction is judged by the actions inside it.
_WRITES = (
    "dynamodb:BatchWriteItem dynamodb:PutItem dynamodb:UpdateItem dynamodb:DeleteItem "
    "dynamodb:ConditionCheckItem"
)


def grants(
    settings: Settings, storage: Storage, queues: Queues, search: Search | None
) -> dict[Access, Grant]:
    stack, table = Stack.of(storage), storage.table.table_arn
    jobs = state_machine_arn(stack)
    return {
        Access.READ_TABLE: Grant([Allow("dynamodb:BatchGetItem dynamodb:Query", [table])]),
        Access.WRITE_TABLE: Grant([Allow(_WRITES, [table])]),
        Access.DUE_INDEX: Grant([Allow("dynamodb:Query", [f"{table}/index/{DUE_INDEX}"])]),
        Access.QUEUE_TASKS: Grant(
            [Allow("sqs:SendMessage", [queues.tasks.queue_arn])],
            {Variable.TASK_QUEUE_URL: queues.tasks.queue_url},
        ),
        Access.DELAY_TASKS: Grant(
            [Allow("sqs:ChangeMessageVisibility", [queues.tasks.queue_arn])],
            {Variable.TASK_QUEUE_URL: queues.tasks.queue_url},
        ),
        Access.COUNT_USES: Grant(
            [Allow("sqs:SendMessage", [queues.uses.queue_arn])],
            {Variable.USE_QUEUE_URL: queues.uses.queue_url},
        ),
        Access.START_JOBS: Grant(
            [Allow("states:StartExecution", [jobs])], {Variable.STATE_MACHINE_ARN: jobs}
        ),
        Access.SEAL_KEYS: Grant(
            [Allow("kms:Encrypt", [storage.key.key_arn])], {Variable.KEY_ID: storage.key.key_arn}
        ),
        Access.CALL_MODELS: _models(stack, settings, storage),
        **_files(storage),
        **(_index(settings, search) if search else {}),
    }


def _files(storage: Storage) -> dict[Access, Grant]:
    bucket, why = storage.exports.bucket_arn, "Each export is named for its job."
    files, parts = f"{bucket}/files/*", f"{bucket}/parts/*"
    variables: dict[str, str] = {Variable.BUCKET: storage.exports.bucket_name}
    return {
        # A signed link acts with the rights of the role that signed it.
        Access.LINK_FILES: Grant([Allow("s3:GetObject", [files], why)], variables),
        Access.WRITE_FILES: Grant(
            [Allow("s3:PutObject s3:GetObject s3:AbortMultipartUpload", [files, parts], why)], variables
        ),
        Access.DELETE_FILES: Grant(
            [Allow("s3:DeleteObject", [files, parts], why), Allow("s3:ListBucket", [bucket])], variables
        ),
    }


def _index(settings: Settings, search: Search) -> dict[Access, Grant]:
    domain, why = search.domain.domain_arn, "There is an index for each embedder, named by a hash."
    indexes, templates = (
        f"{domain}/{DEFAULT_INDEX_PREFIX}.*",
        f"{domain}/_index_template/{DEFAULT_INDEX_PREFIX}.*",
    )
    variables: dict[str, str] = {Variable.OPENSEARCH_URL: f"https://{search.domain.domain_endpoint}"}
    return {
        Access.SEARCH: Grant([Allow("es:ESHttpPost", [f"{domain}/_msearch"])], variables),
        Access.KEEP_INDEX: Grant(
            [
                Allow("es:ESHttpPost", [f"{domain}/_bulk"]),
                Allow("es:ESHttpGet es:ESHttpPost es:ESHttpPut", [indexes], why),
                Allow("es:ESHttpPut", [templates], why),
            ],
            {**variables, Variable.INDEX_SHARDS: str(settings.search_shards)},
        ),
    }


def _models(stack: Stack, settings: Settings, storage: Storage) -> Grant:
    allows = [Allow("kms:Decrypt", [storage.key.key_arn])]
    variables: dict[str, str] = {Variable.KEY_ID: storage.key.key_arn}
    if BEDROCK in settings.providers:
        in_account = f"arn:{Aws.PARTITION}:bedrock:{Aws.REGION}:{Aws.ACCOUNT_ID}"
        models = [
            f"arn:{Aws.PARTITION}:bedrock:*::foundation-model/*",
            f"{in_account}:inference-profile/*",
            f"{in_account}:project/default",
        ]
        allows += [
            Allow("bedrock:CallWithBearerToken", ["*"], "This action takes no resource."),
            Allow(
                "bedrock:InvokeModel bedrock:InvokeModelWithResponseStream",
                models,
                "A chat names its own model, and an inference profile runs it in any of several regions.",
            ),
        ]
    if settings.model_secret:
        secret = stack.format_arn(
            service="secretsmanager",
            resource="secret",
            resource_name=f"{settings.model_secret}-??????",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )
        allows.append(Allow("secretsmanager:GetSecretValue", [secret]))
        variables[Variable.MODEL_SECRET] = settings.model_secret
    return Grant(allows, variables)
