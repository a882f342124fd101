"""The API under the operator's own name."""

from aws_cdk import CfnOutput
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_certificatemanager as acm
from aws_cdk import aws_route53 as route53
from constructs import Construct

from infra.settings import Settings


class CustomDomain(Construct):
    def __init__(self, scope: Construct, settings: Settings, api: apigateway.SpecRestApi) -> None:
        super().__init__(scope, "Domain")
        name, zone = settings.domain_name, settings.hosted_zone_id
        assert name
        certificate_arn = settings.certificate_arn or self._new_certificate(name, zone)
        domain = apigateway.DomainName(
            self,
            "Name",
            domain_name=name,
            certificate=acm.Certificate.from_certificate_arn(self, "CertificateByArn", certificate_arn),
            endpoint_type=apigateway.EndpointType.REGIONAL,
            security_policy=apigateway.SecurityPolicy.TLS_1_2,
            mapping=api,
        )
        target = domain.domain_name_alias_domain_name
        if zone:
            alias = route53.CfnRecordSet.AliasTargetProperty(
                dns_name=target, hosted_zone_id=domain.domain_name_alias_hosted_zone_id
            )
            route53.CfnRecordSet(self, "Record", hosted_zone_id=zone, name=name, type="A", alias_target=alias)
        else:
            CfnOutput(scope, "DomainTarget", value=target, description=f"Point a CNAME for {name} here")

    def _new_certificate(self, name: str, zone: str | None) -> str:
        proof = acm.CfnCertificate.DomainValidationOptionProperty(domain_name=name, hosted_zone_id=zone)
        return acm.CfnCertificate(
            self, "Certificate", domain_name=name, validation_method="DNS", domain_validation_options=[proof]
        ).ref
