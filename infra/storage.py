"""What holds users' data: the table, the bucket of exports, and the key for projects' model keys."""

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_kms as kms
from aws_cdk import aws_s3 as s3
from constructs import Construct

from infra.nag import accept
from infra.settings import Settings
from reverie.store import dynamodb_items as shape


def removal_policy(settings: Settings) -> RemovalPolicy:
    """What a failed first deployment made is still removed, so that it is not billed unnoticed."""
    return RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE if settings.retain_data else RemovalPolicy.DESTROY


class Storage(Construct):
    def __init__(self, scope: Construct, settings: Settings) -> None:
        super().__init__(scope, "Storage")
        self.table = self._table(settings)
        self.exports = s3.Bucket(
            self,
            "Exports",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            # So that a page can fetch a signed link. The signature is the only credential.
            cors=[s3.CorsRule(allowed_methods=[s3.HttpMethods.GET], allowed_origins=["*"])],
            lifecycle_rules=[
                s3.LifecycleRule(
                    expiration=Duration.days(1), abort_incomplete_multipart_upload_after=Duration.days(1)
                )
            ],
            removal_policy=removal_policy(settings),
            auto_delete_objects=not settings.retain_data,
        )
        accept(self.exports, "S1", because="Exports are audited, and access logs would keep signed links.")
        self.key = kms.Key(
            self,
            "ModelKeys",
            description=f"Encrypts the model keys of {settings.stack_name}'s projects",
            enable_key_rotation=settings.retain_data,
            pending_window=Duration.days(30 if settings.retain_data else 7),
            removal_policy=removal_policy(settings),
        )
        if not settings.retain_data:
            accept(
                self.key, "KMS5", because="A disposable stack's key is not rotated, which triples its price."
            )

    def _table(self, settings: Settings) -> dynamodb.Table:
        table = dynamodb.Table(
            self,
            "Table",
            partition_key=_text(shape.PARTITION_KEY),
            sort_key=_text(shape.SORT_KEY),
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            time_to_live_attribute=shape.TTL_ATTRIBUTE,
            # A stream keeps its records for a day, and keys hold only hashes.
            stream=dynamodb.StreamViewType.KEYS_ONLY if settings.uses_opensearch else None,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=settings.backup_days > 0,
                recovery_period_in_days=settings.backup_days or None,
            ),
            deletion_protection=settings.retain_data,
            # A rollback that tried to delete a protected table would fail, and strand the stack.
            removal_policy=RemovalPolicy.RETAIN if settings.retain_data else RemovalPolicy.DESTROY,
        )
        table.add_global_secondary_index(
            index_name=shape.DUE_INDEX,
            partition_key=_text(shape.DUE_PARTITION_KEY),
            sort_key=_text(shape.DUE_SORT_KEY),
            projection_type=dynamodb.ProjectionType.KEYS_ONLY,
        )
        return table


def _text(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
