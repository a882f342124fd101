import pytest

from tests.support.aws_deployment import deployed


@pytest.fixture
def deployment(aws_host):
    with deployed(aws_host) as running:
        yield running
