"""Whether the service is ready."""

from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply

route = Router("public")


class Health(CamelReply):
    status: str = "ok"


@route("GET", "/health")
def health(call: Call) -> Health:
    """Answer 200 once the service is ready."""
    return Health()
