"""Synthesised stacks. Each configuration is synthesised once in a run, whichever worker asks first."""

import json
import os
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest
from filelock import FileLock

from infra.packaging.tools import ROOT
from reverie.aws.environment import stack_name

SECRET = "reverie/models"
TRIAL = {
    "env": "dev",
    "index": "embedded",
    "model": "gpt-4o-mini",
    "embedding_models": "text-embedding-3-small",
    "model_secret": SECRET,
}
"""The stack that the emulator runs."""
CONFIGURATIONS = {
    "trial": TRIAL,
    "staging": {"env": "staging"},
    "prod": {"env": "prod"},
    "everything": {
        "env": "dev",
        "domain_name": "memory.example.com",
        "hosted_zone_id": "Z0123456789ABCDEFGHIJ",
        "waf": "true",
        "alarm_email": "operator@example.com",
        "model": "bedrock/openai.gpt-oss-20b-1:0",
        "models": "gpt-4o-mini",
        "model_secret": SECRET,
    },
}


class Assembly:
    def __init__(self, folder, stack_name):
        self.folder = Path(folder)
        self.stack_name = stack_name
        self.template_path = self.folder / f"{stack_name}.template.json"

    @cached_property
    def template(self):
        return json.loads(self.template_path.read_text())

    @cached_property
    def assets(self):
        """Each file or folder to upload, by its key in the bucket."""
        files = json.loads((self.folder / f"{self.stack_name}.assets.json").read_text())["files"]
        return {
            destination["objectKey"]: self.folder / file["source"]["path"]
            for file in files.values()
            for destination in file["destinations"].values()
        }

    def resources(self, kind):
        """The properties of each resource of a type such as `SQS::Queue`, by logical id."""
        found = self.template["Resources"].items()
        return {name: each.get("Properties", {}) for name, each in found if each["Type"] == f"AWS::{kind}"}

    def only(self, kind):
        (properties,) = self.resources(kind).values()
        return properties

    def referred(self, reference):
        """The properties of the resource that a `Ref` or `Fn::GetAtt` names."""
        return self.template["Resources"][logical_id(reference)]["Properties"]

    @cached_property
    def functions(self):
        """Ours, by the name of their folder."""
        named = (each for each in self.resources("Lambda::Function").values() if "FunctionName" in each)
        return {each["FunctionName"].removeprefix(f"{self.stack_name}-"): each for each in named}

    def archives(self, function):
        """The zip files of a function's code and of its own layers."""
        properties = self.functions[function]
        layers = [self.referred(each)["Content"] for each in properties["Layers"] if "Ref" in each]
        return [self.assets[each["S3Key"]] for each in (properties["Code"], *layers)]

    def variables(self, function):
        variables = self.functions[function]["Environment"]["Variables"]
        return {name: spelt(value) for name, value in variables.items()}

    def statements(self, function):
        role = logical_id(self.functions[function]["Role"])
        policies = (each for each in self.resources("IAM::Policy").values() if {"Ref": role} in each["Roles"])
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]


def logical_id(reference):
    return reference.get("Ref") or reference["Fn::GetAtt"][0]


def spelt(value):
    """With `<logical id>` for any reference, so that a resource's name and its ARN compare equal."""
    if isinstance(value, str):
        return value
    if "Fn::Join" in value:
        separator, parts = value["Fn::Join"]
        return separator.join(map(spelt, parts))
    return f"<{logical_id(value)}>"


def listed(value):
    return value if isinstance(value, list) else [value]


def synthesise_trial(folder):
    """As a user does, with `python app.py`."""
    options = [part for name, value in TRIAL.items() for part in ("-c", f"{name}={value}")]
    once(folder, "app.py", *options)
    return Assembly(folder, stack_name(TRIAL["env"]))


def synthesise_every_stack(folder):
    once(folder, "-m", "tests.support.every_stack")
    return {name: Assembly(folder / name, stack_name(each["env"])) for name, each in CONFIGURATIONS.items()}


def once(folder, *arguments):
    with FileLock(f"{folder}.lock"):
        if not (folder / "done").exists():
            env = os.environ | {
                "CDK_OUTDIR": str(folder),
                "JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION": "1",
            }
            result = subprocess.run(
                [sys.executable, *arguments], cwd=ROOT, env=env, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr[-6000:]
            (folder / "done").touch()


def shared_folder(tmp_path_factory, name):
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The stack's tests need Node.js 20 or later.")
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
