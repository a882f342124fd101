import pytest

from tests.support.dynamodb import moto_dynamodb


@pytest.fixture(scope="module")
def dynamodb():
    with moto_dynamodb() as client:
        yield client
