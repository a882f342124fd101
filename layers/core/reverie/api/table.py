"""The route table. It feeds the local host, the Lambda functions, the gateway and the OpenAPI document."""

from importlib import import_module

from reverie.api.routing import Route

FUNCTIONS: dict[str, tuple[str, ...]] = {
    "recall": ("recall", "explain"),
    "remember": ("remember",),
    "memories": ("memories", "scopes"),
    "forget": ("forget",),
    "export": ("export", "imports", "people"),
    "graph": ("graph", "graph_map"),
    "chat": ("chat", "sessions"),
    "smiths": ("agents", "smiths", "smith_memory"),
    "runs": ("runs",),
    "writes_status": ("jobs", "receipts"),
    "admin": ("health", "settings", "accounting", "tokens", "keys"),
    "mem0": ("mem0_write", "mem0_read", "mem0_delete"),
    "console": ("pages",),
}
"""Each Lambda function, and the modules of `reverie.api.routes` that it serves."""


def routes_of(*functions: str) -> list[Route]:
    """In the order to try them: a fixed name comes before a parameter."""
    modules = [import_module(f"reverie.api.routes.{name}") for each in functions for name in FUNCTIONS[each]]
    routes: list[Route] = [route for module in modules for route in module.route.routes]
    return sorted(routes, key=lambda route: [part.startswith("{") for part in route.path.split("/")])


def all_routes() -> list[Route]:
    return routes_of(*FUNCTIONS)


def canonical_path(path: str) -> str:
    """Every `/v1/…` route also answers at `/api/v1/…`, and every route with a slash at its end."""
    return (path.removeprefix("/api") if path.startswith("/api/v1/") else path).removesuffix("/") or "/"
