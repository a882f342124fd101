"""Loading ahead of time what a first search would wait for, with no request to any service."""

from reverie.engine import Engine
from reverie.models.catalog import builtin_embedder


def warm_up(engine: Engine) -> None:
    # Imported here, since functions that never search import this module too.
    from reverie.safety import redaction, screen  # noqa: F401

    builtin_embedder().embed(["ready"])
    screen.is_override("ready")
    _ = engine.index
