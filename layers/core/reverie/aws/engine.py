"""The engine over a stack's resources. Each adapter is imported and built when it is first used."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from reverie.aws.environment import DEFAULT_INDEX_PREFIX, IndexKind, Variable
from reverie.errors import ProviderNotConfigured, Unavailable
from reverie.models.catalog import Catalog, builtin_embedder
from reverie.store.format import check_format

if TYPE_CHECKING:
    from aws_lambda_powertools.utilities.parameters import SecretsProvider
    from mypy_boto3_dynamodb import DynamoDBClient
    from opensearchpy import OpenSearch

    from reverie.aws.messaging import SqsQueue
    from reverie.index.opensearch.indexer import Indexer
    from reverie.index.protocol import Index
    from reverie.jobs.protocol import Files, UseLog, Workflows
    from reverie.store.protocol import Store
    from reverie.tenancy.cipher import Cipher

_SECRET_SECONDS = 300


class AwsEngine:
    def __init__(self, env: Mapping[str, str], **store_options: float) -> None:
        self._env = env
        self._store_options = store_options
        self.name = env.get(Variable.ENV, "")
        self.region = env.get("AWS_REGION")

    def setting(self, variable: Variable) -> str:
        if not (value := self._env.get(variable)):
            raise Unavailable(f"The deployment does not give this function {variable}.")
        return value

    def on_table(self, name: str) -> AwsEngine:
        return AwsEngine({**self._env, Variable.TABLE: name}, **self._store_options)

    def client(self, service: str, **config: Any) -> Any:
        from reverie.aws.clients import new_client

        return new_client(service, self.region, **config)

    @cached_property
    def dynamodb(self) -> DynamoDBClient:
        from reverie.store.dynamodb import dynamodb_client

        return dynamodb_client(region_name=self.region)

    @cached_property
    def store(self) -> Store:
        from reverie.store.dynamodb import DynamoStore

        store = DynamoStore(self.dynamodb, self.setting(Variable.TABLE), **self._store_options)
        check_format(store, stamps=False)
        return store

    @cached_property
    def marks_unindexed(self) -> bool:
        return IndexKind(self.setting(Variable.INDEX)) is IndexKind.OPENSEARCH

    @cached_property
    def index(self) -> Index:
        if not self.marks_unindexed:
            from reverie.index.embedded import EmbeddedIndex

            return EmbeddedIndex()
        from reverie.index.opensearch.search import OpenSearchIndex

        return OpenSearchIndex(self.opensearch, self._index_prefix)

    @cached_property
    def indexer(self) -> Indexer:
        from reverie.index.opensearch.indexer import Indexer

        shards = int(self._env.get(Variable.INDEX_SHARDS, 1))
        return Indexer(self.opensearch, self._index_prefix, shards=shards)

    @cached_property
    def opensearch(self) -> OpenSearch:
        from reverie.index.opensearch.client import connect

        url = self.setting(Variable.OPENSEARCH_URL)
        return connect(url, self.dynamodb.meta.region_name if url.startswith("https:") else None)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.from_env(self._env, builtin_embedder, self._operator_key)

    @cached_property
    def cipher(self) -> Cipher:
        from reverie.tenancy.cipher import KmsCipher

        return KmsCipher(self.client("kms"), self.setting(Variable.KEY_ID))

    @cached_property
    def queue(self) -> SqsQueue:
        from reverie.aws.messaging import SqsQueue

        return SqsQueue(self.client("sqs"), self.setting(Variable.TASK_QUEUE_URL))

    @cached_property
    def uses(self) -> UseLog:
        from reverie.aws.messaging import SqsUseLog

        # A recall waits for this call, and is worth more than its count.
        client = self.client("sqs", read_timeout=1, retries={"mode": "standard", "total_max_attempts": 1})
        return SqsUseLog(client, self.setting(Variable.USE_QUEUE_URL))

    @cached_property
    def workflows(self) -> Workflows:
        from reverie.aws.messaging import StepFunctions

        return StepFunctions(self.client("stepfunctions"), self.setting(Variable.STATE_MACHINE_ARN))

    @cached_property
    def files(self) -> Files:
        from reverie.aws.files import S3Files

        # By default boto3 signs links the old way, for a global host that redirects while a bucket is new.
        style = "auto" if self._env.get("AWS_ENDPOINT_URL") else "virtual"
        client = self.client("s3", read_timeout=20, signature_version="s3v4", s3={"addressing_style": style})
        return S3Files(client, self.setting(Variable.BUCKET))

    @property
    def _index_prefix(self) -> str:
        return self._env.get(Variable.INDEX_PREFIX, DEFAULT_INDEX_PREFIX)

    @cached_property
    def _secrets(self) -> SecretsProvider:
        from aws_lambda_powertools.utilities.parameters import SecretsProvider

        return SecretsProvider(boto3_client=self.client("secretsmanager"))

    def _operator_key(self, setting: str) -> str | None:
        if not (secret := self._env.get(Variable.MODEL_SECRET)):
            return None
        from aws_lambda_powertools.utilities.parameters import GetParameterError, TransformParameterError

        try:
            keys = self._secrets.get(secret, max_age=_SECRET_SECONDS, transform="json")
        except GetParameterError:
            raise Unavailable(f"The secret that {Variable.MODEL_SECRET} names cannot be read.") from None
        except TransformParameterError:
            keys = None
        if not isinstance(keys, dict):
            raise ProviderNotConfigured(f'The model secret must be JSON, such as {{"{setting}": "…"}}.')
        return str(keys.get(setting) or "").strip() or None


@cache
def function_engine() -> AwsEngine:
    """The one engine of this Lambda process."""
    return AwsEngine(dict(os.environ))
