"""Settings, and the checks that `make deploy` makes before it starts the toolkit."""

import json
import re
from unittest import mock

import boto3
import pytest
from botocore.stub import Stubber

from infra import deploy
from infra.context import read_context
from infra.packaging.tools import ROOT
from infra.settings import BadSettings, Settings, settings_from


def test_an_option_beats_the_file_which_beats_the_environments_default():
    saved = {"prod": {"search_nodes": 6, "log_days": 90}, "dev": {"waf": True}}
    settings = settings_from(read_context(["-c", "env=prod", "-c", "log_days=7"]) | saved)
    assert (settings.search_zones, settings.search_nodes, settings.log_days) == (3, 6, 7)
    assert not settings.waf


@pytest.mark.parametrize(
    ("context", "said"),
    [
        ({"env": "production"}, "one of dev, staging, prod"),
        ({"indx": "embedded"}, "`indx`: there is no such setting"),
        ({"search-nodes": "2"}, "`search-nodes`: there is no such setting"),
        ({"index": "faiss"}, "'opensearch' or 'embedded'"),
        ({"search_zones": "3"}, "at least `search_zones`"),
        ({"domain_name": "memory.example.com"}, "goes with `hosted_zone_id`"),
        ({"model": "gpt-4o-mini"}, "need `model_secret`"),
        ({"model_secret": "sk-0123456789"}, "never the key itself"),
    ],
)
def test_a_slip_is_named(context, said):
    with pytest.raises(BadSettings, match=re.escape(said)) as refusal:
        settings_from(context)
    assert "sk-0123456789" not in str(refusal.value)


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


def account(concurrency=1000, index=None):
    """A session in which Lambda and CloudFormation each answer once."""
    session = boto3.Session(region_name="us-east-1")
    stubs = {name: Stubber(session.client(name)) for name in ("lambda", "cloudformation")}
    stubs["lambda"].add_response(
        "get_account_settings", {"AccountLimit": {"ConcurrentExecutions": concurrency}}
    )
    if index:
        outputs = [{"OutputKey": "Environment", "OutputValue": json.dumps({"REVERIE_INDEX": index})}]
        stack = {"StackName": "Reverie-dev", "CreationTime": 0, "StackStatus": "CREATE_COMPLETE"}
        stubs["cloudformation"].add_response("describe_stacks", {"Stacks": [stack | {"Outputs": outputs}]})
    else:
        stubs["cloudformation"].add_client_error("describe_stacks", "ValidationError")
    for stub in stubs.values():
        stub.activate()
    return mock.Mock(region_name="us-east-1", client=lambda name: stubs[name].client)


def test_a_new_accounts_low_concurrency_is_a_warning():
    assert deploy.check(settings_from({}), account()) == []
    assert "only 10 functions" in deploy.check(settings_from({}), account(concurrency=10))[0]


def test_a_trial_gains_a_domain_only_when_one_is_named():
    with pytest.raises(deploy.NotReady, match="index=embedded"):
        deploy.check(settings_from({}), account(index="embedded"))
    assert deploy.check(settings_from({"index": "opensearch"}), account(index="embedded")) == []


def test_a_certificate_of_another_region_is_refused():
    arn = "arn:aws:acm:eu-west-1:123456789012:certificate/abc"
    with pytest.raises(deploy.NotReady, match="must be in us-east-1"):
        deploy.check(settings_from({"domain_name": "a.example.com", "certificate_arn": arn}), account())
