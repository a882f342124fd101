import pytest
from click.testing import CliRunner

from reverie.cli import main
from tests.support.local_service import model, project, service_env  # noqa: F401


@pytest.fixture
def reverie(project):  # noqa: F811
    """Runs the command in this process, against `project` or another `Api`."""

    def invoke(*arguments, input=None, exits=0, on=project):
        result = CliRunner().invoke(
            main,
            list(map(str, arguments)),
            input=input,
            env=service_env(on),
            color=True,
            catch_exceptions=False,
        )
        assert result.exit_code == exits, result.output
        return result

    return invoke
