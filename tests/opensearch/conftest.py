import pytest

from tests.support.opensearch_host import indexed_host
from tests.support.opensearch_server import require_opensearch


@pytest.fixture(scope="module")
def running_host(tmp_path_factory):
    with indexed_host(tmp_path_factory.mktemp("indexed"), require_opensearch()) as host:
        yield host


@pytest.fixture
def host(running_host):
    yield running_host
    running_host.reset()
    running_host.sync()
