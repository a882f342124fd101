"""Every failure that a caller is told about. The API layer gives each its status."""

from typing import Any, ClassVar


class ReverieError(Exception):
    """`message` is shown to the caller, so it never quotes memory text."""

    code: ClassVar[str] = "internal_error"

    def __init__(
        self, message: str, *, param: str | None = None, retry_after_ms: int | None = None, **extras: Any
    ) -> None:
        super().__init__(message)
        self.message = message
        self.param = param
        self.retry_after_ms = retry_after_ms
        self.extras = extras


class BadRequest(ReverieError):
    code = "bad_request"


class InvalidMemoryDirective(BadRequest):
    code = "invalid_memory_directive"


class Unauthenticated(ReverieError):
    code = "invalid_api_key"


class MissingApiKey(Unauthenticated):
    code = "missing_api_key"


class Forbidden(ReverieError):
    code = "insufficient_scope"


class MemoryDisabled(Forbidden):
    code = "memory_disabled"


class SmithMismatch(Forbidden):
    code = "smith_mismatch"


class NotFound(ReverieError):
    code = "not_found"


class PayloadTooLarge(ReverieError):
    code = "payload_too_large"


class MemoryNotWritten(ReverieError):
    code = "memory_not_written"


class RateLimited(ReverieError):
    pass


class Throttled(RateLimited):
    code = "rate_limited"


class StoredQuotaExceeded(RateLimited):
    code = "memory_quota_exceeded"


class OpsQuotaExceeded(RateLimited):
    code = "memory_ops_quota_exceeded"


class SmithBusy(RateLimited):
    code = "smith_busy"


class ProviderError(ReverieError):
    code = "provider_error"


class ProviderNotConfigured(ProviderError):
    code = "provider_not_configured"


class Unavailable(ReverieError):
    code = "memory_store_unavailable"


class QuotaUnavailable(Unavailable):
    code = "memory_quota_unavailable"
