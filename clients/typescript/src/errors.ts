/** The root of everything that the client throws, apart from the reason of a signal that you abort. */
export class ReverieError extends Error {
  override name = "ReverieError";
}

/** The key or the URL is missing or malformed. */
export class ConfigurationError extends ReverieError {
  override name = "ConfigurationError";
}

/** No usable reply arrived. */
export class TransportError extends ReverieError {
  override name = "TransportError";
}

/** A reply, or the end of a receipt or job, did not come in time. */
export class TimedOutError extends TransportError {
  override name = "TimedOutError";
}

/** A stream began, then failed. */
export class StreamError extends ReverieError {
  override name = "StreamError";
}

/** A receipt or a job ended in an error. */
export class WorkFailedError extends ReverieError {
  override name = "WorkFailedError";

  /** `code` is a receipt's reason, such as `memory_quota_exceeded`. */
  constructor(
    message: string,
    readonly code: string | null = null,
  ) {
    super(message);
  }
}

export interface ErrorDetails {
  message: string;
  code?: string;
  param?: string | null;
  [extra: string]: unknown;
}

/** The service refused the call. */
export class APIError extends ReverieError {
  override name = "APIError";
  readonly status: number;
  readonly code: string | null;
  readonly param: string | null;
  readonly requestId: string | null;
  /** In seconds. */
  readonly retryAfter: number | null;
  /** The reply's whole `error` object. A quota error has `tier`, `used` and `limit` here. */
  readonly details: ErrorDetails;

  constructor(status: number, details: ErrorDetails, headers = new Headers()) {
    super(details.message);
    this.status = status;
    this.details = details;
    this.code = details.code ?? null;
    this.param = details.param ?? null;
    this.requestId = headers.get("x-request-id");
    const retryAfter = headers.get("retry-after") ?? "";
    this.retryAfter = /^\d+$/.test(retryAfter) ? Number(retryAfter) : null;
  }
}

/** 400, 413 or 422. */
export class BadRequestError extends APIError {
  override name = "BadRequestError";
}

export class AuthenticationError extends APIError {
  override name = "AuthenticationError";
}

export class PermissionDeniedError extends APIError {
  override name = "PermissionDeniedError";
}

export class NotFoundError extends APIError {
  override name = "NotFoundError";
}

export class RateLimitError extends APIError {
  override name = "RateLimitError";
}

export class ServerError extends APIError {
  override name = "ServerError";
}
