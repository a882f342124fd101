import pytest

from tests.support.assembly import CONFIGURATIONS, shared_folder, synthesise_every_stack


@pytest.fixture(scope="session")
def stacks(tmp_path_factory):
    """Each configuration's `Assembly`. A finding of cdk-nag fails the synthesis, and so every test."""
    return synthesise_every_stack(shared_folder(tmp_path_factory, "stacks"))


@pytest.fixture(params=CONFIGURATIONS)
def stack(request, stacks):
    return stacks[request.param]


@pytest.fixture(scope="session")
def prod(stacks):
    return stacks["prod"]
