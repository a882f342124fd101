"""The parts of the OpenAPI document that no route says for itself."""

from typing import Any

VERSION = "1"
"""Of the API, as in `/v1`, and not of the package."""

INTRODUCTION = """\
Long-term memory for LLM applications. Send a credential as `Authorization: Bearer <key>`. It alone decides \
the project: another project's id looks like a missing one.

A **project key** may call everything, and belongs on a server. A **user token** reaches one user's \
memories and a **smith token** one smith. Mint either with `POST /v1/tenant/tokens`.

Memories live in a scope: `user` (the default, named by `userId`), `session`, `workspace` or `org`. A \
`namespace` is an optional partition inside it.

Bodies are JSON of at most 4 MB. Instants are ISO 8601; a bare date or a time with no zone is UTC. Unknown \
fields are ignored, except when forgetting. A number outside its `x-clamped` range is brought within it. A \
write may carry an `Idempotency-Key` header, and then a repeat within a day has no second effect.

Every reply has an `X-Request-Id` header, and a 429 that time will cure has `Retry-After`. Every `/v1/…` \
route also answers at `/api/v1/…`, and with a slash at its end."""

TITLES = {
    "accounting": "Usage and audit",
    "explain": "Recall",
    "graph_map": "Graph",
    "imports": "Import",
    "mem0_write": "Mem0: writing",
    "mem0_read": "Mem0: reading",
    "mem0_delete": "Mem0: deleting",
}
"""Headings for the route modules whose own names would make poor ones. Modules may share a heading."""

SECURITY_SCHEMES = {
    "bearer": {
        "type": "http",
        "scheme": "bearer",
        "description": "A project key or a token. `Authorization: Token <key>` works too.",
    },
    "header": {
        "type": "apiKey",
        "in": "header",
        "name": "CENCORI_API_KEY",
        "description": "The same credential. It wins if both are sent.",
    },
}

_CODES = """\
400 `bad_request`, `invalid_memory_directive`. 401 `missing_api_key`, `invalid_api_key`. \
403 `insufficient_scope`, `memory_disabled`, `smith_mismatch`. 404 `not_found`. 413 `payload_too_large`. \
422 `memory_not_written`. 429 `memory_quota_exceeded`, `memory_ops_quota_exceeded`, `smith_busy`, \
`rate_limited`. \
500 `internal_error`. 502 `provider_error`, `provider_not_configured`. \
503 `memory_store_unavailable`, `memory_quota_unavailable`."""
_TYPES = [
    "invalid_request_error",
    "authentication_error",
    "permission_error",
    "rate_limit_error",
    "api_error",
]


def _on_quota(kind: str | list[str], meaning: str) -> dict[str, Any]:
    return {"type": kind, "description": f"On a quota error: {meaning}."}


ERROR_SCHEMA = {
    "type": "object",
    "title": "Error",
    "required": ["error", "code", "message", "detail"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message", "type", "param"],
            "properties": {
                "code": {"type": "string", "description": _CODES},
                "message": {"type": "string", "description": "Names the cause. It never quotes a memory."},
                "type": {"type": "string", "enum": _TYPES},
                "param": {"type": ["string", "null"], "description": "The field at fault, if one is."},
                "tier": _on_quota("string", "the project's tier"),
                "used": _on_quota("integer", "how much is used"),
                "limit": _on_quota("integer", "how much is allowed"),
                "op": _on_quota("string", "the operation that ran out"),
                "scope": _on_quota("string", "whose allowance ran out, `project` or `user`"),
                "retryAfterMs": _on_quota("integer", "how long until the window turns"),
                "upgradeUrl": _on_quota(["string", "null"], "where the operator sends people for more"),
            },
        },
        "code": {"type": "string", "description": "The same as `error.code`."},
        "message": {"type": "string", "description": "The same as `error.message`."},
        "detail": {"type": "string", "description": "The same as `error.message`."},
    },
}
