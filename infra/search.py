"""The OpenSearch domain. The indexer makes each index when it has the first document for it."""

from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_opensearchservice as opensearch
from constructs import Construct

from infra.nag import accept
from infra.settings import Settings
from infra.storage import removal_policy

VERSION = "3.5"


class Search(Construct):
    def __init__(self, scope: Construct, settings: Settings) -> None:
        super().__init__(scope, "Search")
        is_zoned = settings.search_zones > 1
        # With no access policy of its own, the domain admits only this account's roles that name it.
        self.domain = opensearch.Domain(
            self,
            "Domain",
            version=opensearch.EngineVersion.open_search(VERSION),
            enable_version_upgrade=True,
            capacity=opensearch.CapacityConfig(
                data_nodes=settings.search_nodes,
                data_node_instance_type=settings.search_instance,
                multi_az_with_standby_enabled=False,
            ),
            zone_awareness=opensearch.ZoneAwarenessConfig(
                enabled=is_zoned, availability_zone_count=settings.search_zones if is_zoned else None
            ),
            ebs=opensearch.EbsOptions(
                volume_size=settings.search_disk_gb, volume_type=ec2.EbsDeviceVolumeType.GP3
            ),
            encryption_at_rest=opensearch.EncryptionAtRestOptions(enabled=True),
            node_to_node_encryption=True,
            enforce_https=True,
            tls_security_policy=opensearch.TLSSecurityPolicy.TLS_1_2_PFS,
            removal_policy=removal_policy(settings),
        )
        accept(
            self.domain,
            "OS1",
            "OS3",
            because="IAM admits each request. A VPC would need a service-linked role made in advance, and a "
            "NAT gateway for model providers, and functions outside one have no fixed address to allow.",
        )
        accept(self.domain, "OS5", because="There is no access policy, so unsigned requests are refused.")
        accept(self.domain, "OS4", because="Data nodes can elect a manager, and the index can be rebuilt.")
        accept(
            self.domain,
            "OS9[LogExport::SEARCH_SLOW_LOGS]",
            "OS9[LogExport::INDEX_SLOW_LOGS]",
            because="Slow logs quote queries and documents, which erasure could not reach there.",
        )
        if not is_zoned:
            accept(self.domain, "OS7", because="The operator chose one zone, as dev and staging do.")
