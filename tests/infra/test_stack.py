"""The template as a whole: limits, what it keeps, options and alarms."""

import json
import re
import subprocess
import sys
from pathlib import Path

from infra.packaging.tools import ROOT
from tests.support.assembly import spelt

STATEFUL = ("DynamoDB::Table", "S3::Bucket", "KMS::Key", "OpenSearchService::Domain")
NAME_PROPERTIES = ("FunctionName", "LogGroupName", "StateMachineName", "AlarmName", "DashboardName", "Name")


def test_cfn_lint_finds_nothing(stacks):
    templates = [stacks[name].template_path for name in ("trial", "prod", "everything")]
    # W3005: the CDK spells out dependencies that a reference already implies.
    command = [Path(sys.executable).with_name("cfn-lint"), "--ignore-checks", "W3005", "-t", *templates]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_template_fits_cloudformation_and_iam(stack):
    assert len(stack.template["Resources"]) <= 500
    assert stack.template_path.stat().st_size <= 1_000_000
    for policy in stack.resources("IAM::Policy").values():
        # A reference, as written, is about as long as the ARN that replaces it.
        assert len(json.dumps(policy["PolicyDocument"])) <= 10_240 / 2


def test_stateful_resources_keep_their_logical_ids(prod):
    """Under a new id, CloudFormation would make an empty one in its place."""
    kinds = (*STATEFUL, "SQS::Queue", "ApiGateway::RestApi")
    assert {name for kind in kinds for name in prod.resources(kind)} == {
        *("StorageTableB43FDCE7", "StorageExports62CF1092", "StorageModelKeys109FE19B"),
        *("SearchDomain62FD613E", "GatewayApi4EDF2151"),
        *("QueuesDeadLettersF0D5D2AD", "QueuesTasksCEC562F0", "QueuesUses0737F856"),
    }


def test_prod_keeps_its_data_and_the_others_leave_nothing(prod, stacks):
    def kept(stack):
        resources = stack.template["Resources"].values()
        return {each["Type"] for each in resources if each.get("DeletionPolicy", "").startswith("Retain")}

    assert kept(prod) == {f"AWS::{kind}" for kind in STATEFUL}
    assert kept(stacks["staging"]) == kept(stacks["trial"]) == set()
    table = prod.only("DynamoDB::Table")
    assert table["DeletionProtectionEnabled"]
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert prod.only("OpenSearchService::Domain")["ClusterConfig"]["ZoneAwarenessEnabled"]


def test_environments_share_no_name(stacks):
    def names(stack):
        properties = [each.get("Properties", {}) for each in stack.template["Resources"].values()]
        found = (each[name] for each in properties for name in NAME_PROPERTIES if name in each)
        return {spelt(name) for name in found if not spelt(name).startswith("<")}

    assert names(stacks["prod"]) and names(stacks["prod"]).isdisjoint(names(stacks["staging"]))


def test_a_trial_has_no_domain_dashboard_or_alarm(stacks):
    for kind in ("OpenSearchService::Domain", "CloudWatch::Dashboard", "CloudWatch::Alarm"):
        assert stacks["prod"].resources(kind) and not stacks["trial"].resources(kind)


def test_a_page_can_fetch_an_export_but_the_bucket_is_private(prod):
    bucket = prod.only("S3::Bucket")
    assert bucket["CorsConfiguration"]["CorsRules"] == [{"AllowedMethods": ["GET"], "AllowedOrigins": ["*"]}]
    assert all(bucket["PublicAccessBlockConfiguration"].values())


def test_a_custom_domain_gets_a_certificate_a_record_and_the_stage(stacks):
    stack, name = stacks["everything"], "memory.example.com"
    domain = stack.only("ApiGateway::DomainName")
    assert stack.referred(domain["RegionalCertificateArn"])["DomainName"] == domain["DomainName"] == name
    assert stack.only("Route53::RecordSet")["Name"] == name
    assert stack.referred(stack.only("ApiGateway::BasePathMapping")["Stage"])["StageName"] == "dev"
    assert stack.template["Outputs"]["ApiUrl"]["Value"] == f"https://{name}"


def test_the_firewall_guards_the_stage_and_keeps_no_request(stacks, prod):
    stack = stacks["everything"]
    [stage] = stack.resources("ApiGateway::Stage")
    assert spelt(stack.only("WAFv2::WebACLAssociation")["ResourceArn"]).endswith(f"/stages/<{stage}>")
    acl = stack.only("WAFv2::WebACL")
    assert not any(each["VisibilityConfig"]["SampledRequestsEnabled"] for each in (acl, *acl["Rules"]))
    assert not prod.resources("WAFv2::WebACL")


def test_every_alarm_notifies_and_has_a_runbook_entry(prod):
    alarms = prod.resources("CloudWatch::Alarm").values()
    assert all(alarm["AlarmActions"] for alarm in alarms)
    entries = re.findall(r"^### (\w+)$", (ROOT / "docs" / "operations.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(entries) == sorted(alarm["AlarmName"].rpartition("-")[2] for alarm in alarms)
