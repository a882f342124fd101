from tests.chat.conftest import provider  # noqa: F401
