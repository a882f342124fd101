"""Accepting a finding of cdk-nag, beside the resource that it concerns."""

from collections.abc import Iterable
from typing import Any

from aws_cdk import Acknowledgment, Stack, Validations
from constructs import Construct


def accept(resource: Construct, *rules: str, because: str) -> None:
    findings = (Acknowledgment(id=f"AwsSolutions-{rule}", reason=because) for rule in rules)
    Validations.of(resource).acknowledge(*findings)


def accept_wildcards(role: Construct, resources: Iterable[str], *, because: str) -> None:
    spelt = [_spelt(Stack.of(role).resolve(resource)) for resource in resources] if because else []
    accept(role, *(f"IAM5[Resource::{each}]" for each in spelt if "*" in each), because=because)


def _spelt(value: Any) -> str:
    """A reference as cdk-nag writes it in the name of a finding."""
    match value:
        case {"Fn::Join": [separator, parts]}:
            return str(separator.join(map(_spelt, parts)))
        case {"Fn::GetAtt": [resource, attribute]}:
            return f"<{resource}.{attribute}>"
        case {"Ref": name}:
            return f"<{name}>"
    return str(value)
