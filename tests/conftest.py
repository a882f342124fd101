import os
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from reverie import clock

for name in list(os.environ):
    if name.startswith(("AWS_", "OPENAI_", "ANTHROPIC_", "REVERIE_")) and not name.startswith(
        ("REVERIE_TEST_", "REVERIE_MODEL_DIR", "AWS_CA_BUNDLE")
    ):
        del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    CDK_DISABLE_CLI_TELEMETRY="true",
    MEM0_TELEMETRY="False",
    # Otherwise Powertools hides our loggers from pytest, on both hosts.
    POWERTOOLS_LOG_DEDUPLICATION_DISABLED="true",
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

HOSTS = {"local": "tests.support.local_host", "aws": "tests.support.aws_host"}


@pytest.fixture(scope="session")
def running_hosts(tmp_path_factory):
    """Starts each host when a test first needs it. Tests share it, each in projects of its own."""
    started = {}

    def get(name):
        if name not in started:
            starter = import_module(HOSTS[name]).running(tmp_path_factory.mktemp(name))
            started[name] = (starter, starter.__enter__())
        return started[name][1]

    yield get
    for starter, _ in started.values():
        starter.__exit__(None, None, None)


@pytest.fixture(params=HOSTS)
def host(request, running_hosts):
    """A running `Host`. A test that takes this runs on both; `-k local` picks one."""
    running = running_hosts(request.param)
    yield running
    running.reset()


@pytest.fixture
def local_host(running_hosts):
    running = running_hosts("local")
    yield running
    running.reset()


@pytest.fixture
def aws_host(running_hosts):
    running = running_hosts("aws")
    yield running
    running.reset()


@pytest.fixture
def api(host):
    """A client for a new project."""
    return host.new_project()


@pytest.fixture
def travel(monkeypatch):
    """Moves the engine's clock forward by a number of milliseconds."""
    real_now, offset = clock.now, [0]
    monkeypatch.setattr(clock, "now", lambda: real_now() + offset[0])

    def forward(milliseconds):
        offset[0] += milliseconds

    return forward
