"""ministack, an emulator of AWS, with the synthesised template and the built layers deployed to it."""

import copy
import json
import os
import shutil
import signal
import socket
import subprocess
import zipfile
from contextlib import contextmanager, suppress
from functools import cached_property

import boto3
import httpx
from filelock import FileLock

from infra.packaging.layers import MODEL_FOLDER
from infra.packaging.tools import CACHE, lambda_python, uv
from reverie.aws.environment import URL_OUTPUT, VARIABLES_OUTPUT, Variable
from tests.support.assembly import SECRET
from tests.support.host import eventually
from tests.support.scripted_model import OPERATOR_KEY

# It pins a botocore of its own, so it cannot share our environment.
VERSION = "1.5.33"
REGION, ACCOUNT = "us-east-1", "000000000000"
_HOME = CACHE.parent / f"ministack-{VERSION}"
BARE_PYTHON = _HOME / "bare" / "bin" / "python"
"""Lambda's version of Python, with no package installed. The emulator runs functions on it."""
_ASSETS = f"cdk-hnb659fds-assets-{ACCOUNT}-{REGION}"


class Emulator:
    def __init__(self, url, folder):
        self.url = url
        self.folder = folder
        self.env = {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        """Points a process's AWS clients here."""
        self.session = boto3.Session("testing", "testing", region_name=REGION)

    def client(self, service):
        return self.session.client(service, endpoint_url=self.url)

    def deploy(self, assembly, model):
        """Does what `cdk bootstrap` and `cdk deploy` do. `model` stands in for OpenAI."""
        s3, cloudformation = self.client("s3"), self.client("cloudformation")
        s3.create_bucket(Bucket=_ASSETS)
        self.client("ssm").put_parameter(Name="/cdk-bootstrap/hnb659fds/version", Value="30", Type="String")
        keys = json.dumps({"OPENAI_API_KEY": OPERATOR_KEY})
        self.client("secretsmanager").create_secret(Name=SECRET, SecretString=keys)
        for key, path in assembly.assets.items():
            if path.is_file():
                s3.put_object(Bucket=_ASSETS, Key=key, Body=path.read_bytes())

        deployment = Deployment(self, assembly, model)
        s3.put_object(Bucket=_ASSETS, Key="template.json", Body=json.dumps(deployment.emulated_template()))
        cloudformation.create_stack(
            StackName=assembly.stack_name,
            TemplateURL=f"{self.url}/{_ASSETS}/template.json",
            Capabilities=["CAPABILITY_IAM"],
        )
        eventually(lambda: not deployment.described()["StackStatus"].endswith("IN_PROGRESS"))
        events = cloudformation.describe_stack_events(StackName=assembly.stack_name)["StackEvents"]
        failures = [each for each in events if each["ResourceStatus"].endswith("FAILED")]
        assert deployment.described()["StackStatus"] == "CREATE_COMPLETE", failures
        return deployment


class Deployment:
    def __init__(self, emulator, assembly, model):
        self.emulator = emulator
        self.assembly = assembly
        self.model = model

    def described(self):
        reply = self.emulator.client("cloudformation").describe_stacks(StackName=self.assembly.stack_name)
        return reply["Stacks"][0]

    @cached_property
    def outputs(self):
        return {each["OutputKey"]: each["OutputValue"] for each in self.described()["Outputs"]}

    @property
    def variables(self):
        return json.loads(self.outputs[VARIABLES_OUTPUT])

    @cached_property
    def url(self):
        """The emulated gateway's address for the stage that the stack's output names."""
        named = httpx.URL(self.outputs[URL_OUTPUT])
        return f"{self.emulator.url}/_aws/execute-api/{named.host.partition('.')[0]}{named.path}"

    def unpacked(self, archive):
        folder = self.emulator.folder / archive.stem
        if not folder.exists():
            with zipfile.ZipFile(archive) as files:
                files.extractall(folder)
        return folder

    def emulated_template(self):
        """Differs only where the emulator must: it lacks /opt, streams and the CDK's helper."""
        template = copy.deepcopy(self.assembly.template)
        resources = template["Resources"].items()
        template["Resources"] = {name: each for name, each in resources if "AutoDeleteObjects" not in name}
        models = self.unpacked(self.assembly.archives("recall")[-2]) / MODEL_FOLDER
        for resource in template["Resources"].values():
            properties = resource.get("Properties", {})
            variables = properties.get("Environment", {}).get("Variables", {})
            if Variable.MODEL_DIR in variables:
                variables |= {Variable.MODEL_DIR: str(models), "OPENAI_BASE_URL": self.model.url}
            if variables.pop("AWS_LAMBDA_EXEC_WRAPPER", None):
                properties |= {"Handler": "handler.handler", "Layers": properties["Layers"][:-1]}
        return json.loads(json.dumps(template).replace("/response-streaming-invocations", "/invocations"))


@contextmanager
def emulator(folder):
    _install()
    folder.mkdir(exist_ok=True)
    port = free_port()
    running = Emulator(f"http://127.0.0.1:{port}", folder)
    env = running.env | {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "LAMBDA_EXECUTOR": "local",
        "DOCKER_HOST": f"unix://{folder}/no-docker",
    }
    start = f"import sys; sys.path.append({str(_HOME / 'site')!r}); from ministack.app import main; main()"
    with (folder / "ministack.log").open("w") as log:
        process = subprocess.Popen(
            [BARE_PYTHON, "-c", start], env=env, cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
    try:
        eventually(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, (folder / "ministack.log").read_text()
        yield running
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        for each in folder.iterdir():
            if each.is_dir():  # Each function has a copy of its layers.
                shutil.rmtree(each, ignore_errors=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _install():
    with FileLock(f"{_HOME}.lock"):
        if not (_HOME / "installed").exists() or not BARE_PYTHON.exists():
            uv("venv", "--clear", "--python", lambda_python(), _HOME / "bare")
            uv("pip", "install", "--python", BARE_PYTHON, "--target", _HOME / "site", f"ministack=={VERSION}")
            (_HOME / "installed").touch()
