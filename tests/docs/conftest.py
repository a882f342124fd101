from tests.support.local_service import model, project  # noqa: F401
