"""A firewall that judges only addresses. Rules on bodies refuse memories that are long or quote code."""

from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_wafv2 as waf
from constructs import Construct

from infra.settings import Settings

_Acl = waf.CfnWebACL


class Firewall(Construct):
    def __init__(self, scope: Construct, settings: Settings, api: apigateway.SpecRestApi) -> None:
        super().__init__(scope, "Firewall")
        known_attackers = _Acl.ManagedRuleGroupStatementProperty(
            vendor_name="AWS", name="AWSManagedRulesAmazonIpReputationList"
        )
        floods = _Acl.RateBasedStatementProperty(
            aggregate_key_type="IP", limit=settings.waf_requests_per_address
        )
        rules = [
            _Acl.RuleProperty(
                name="KnownAttackers",
                priority=0,
                statement=_Acl.StatementProperty(managed_rule_group_statement=known_attackers),
                override_action=_Acl.OverrideActionProperty(none={}),
                visibility_config=_counted(f"{settings.stack_name}-KnownAttackers"),
            ),
            _Acl.RuleProperty(
                name="Floods",
                priority=1,
                statement=_Acl.StatementProperty(rate_based_statement=floods),
                action=_Acl.RuleActionProperty(block=_Acl.BlockActionProperty()),
                visibility_config=_counted(f"{settings.stack_name}-Floods"),
            ),
        ]
        acl = _Acl(
            self,
            "Rules",
            scope="REGIONAL",
            default_action=_Acl.DefaultActionProperty(allow=_Acl.AllowActionProperty()),
            rules=rules,
            visibility_config=_counted(settings.stack_name),
        )
        waf.CfnWebACLAssociation(
            self, "Stage", resource_arn=api.deployment_stage.stage_arn, web_acl_arn=acl.attr_arn
        )


def _counted(name: str) -> _Acl.VisibilityConfigProperty:
    """A sampled request is kept with its headers, and so with its key."""
    return _Acl.VisibilityConfigProperty(
        cloud_watch_metrics_enabled=True, metric_name=name, sampled_requests_enabled=False
    )
