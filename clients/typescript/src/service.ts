/** One call to the service: encoding, time-outs, retries and decoding. */

import {
  APIError,
  AuthenticationError,
  BadRequestError,
  ConfigurationError,
  NotFoundError,
  PermissionDeniedError,
  RateLimitError,
  ServerError,
  TimedOutError,
  TransportError,
} from "./errors.js";

export interface ClientOptions {
  /** Defaults to REVERIE_API_KEY. In a browser, use a user token. `null` sends none, for a proxy of yours. */
  apiKey?: string | null;
  /** Defaults to REVERIE_URL. */
  baseUrl?: string;
  headers?: Record<string, string>;
  /** How long an attempt waits for a reply, or for a stream's next part. 60,000 by default. */
  timeoutMs?: number;
  /** 2 by default. */
  maxRetries?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** The client makes one for each call. Give your own to make a repeat from another process harmless. */
  idempotencyKey?: string;
}

interface Sending extends CallOptions {
  /** False if a second attempt could have a second effect. */
  repeatable?: boolean;
}

export interface Streamed {
  headers: Headers;
  body: AsyncIterable<Uint8Array>;
}

const LONGEST_RETRY_AFTER = 20;
const BY_STATUS: Record<number, typeof APIError> = {
  400: BadRequestError,
  401: AuthenticationError,
  403: PermissionDeniedError,
  404: NotFoundError,
  413: BadRequestError,
  422: BadRequestError,
  429: RateLimitError,
};

export class Service {
  readonly baseUrl: string;
  readonly #headers: Record<string, string>;
  readonly #timeoutMs: number;
  readonly #maxRetries: number;
  readonly #fetch: typeof fetch;

  constructor(options: ClientOptions) {
    const env = (globalThis as { process?: { env?: Record<string, string> } }).process?.env ?? {};
    this.baseUrl = checkedUrl(options.baseUrl ?? env.REVERIE_URL ?? "");
    this.#headers = {
      ...(options.apiKey === null ? {} : { authorization: bearer(options.apiKey ?? env.REVERIE_API_KEY) }),
      "content-type": "application/json",
      "ic-api-version": "2026-05-01",
    };
    for (const [name, value] of Object.entries(options.headers ?? {}))
      this.#headers[name.toLowerCase()] = value;
    this.#timeoutMs = options.timeoutMs ?? 60_000;
    this.#maxRetries = options.maxRetries ?? 2;
    this.#fetch = options.fetch ?? ((url, init) => fetch(url, init));
  }

  async call<T>(method: string, path: string, fields: object = {}, options: Sending = {}): Promise<T> {
    const [url, init] = this.#request(method, path, fields, options);
    const text = await this.#send(url, init, options, (response, attempt) => attempt.within(response.text()));
    return parsed<T>(text || "null");
  }

  /** For the routes that reach a model, so a lost reply is not asked for again. */
  stream(path: string, fields: object, options: CallOptions = {}): Promise<Streamed> {
    const [url, init] = this.#request("POST", path, fields, options);
    return this.#send(url, init, { ...options, repeatable: false }, streamed);
  }

  /** A signed link may be on another host, and must not be sent the key. */
  download(link: string, options: CallOptions): Promise<Streamed> {
    return this.#send(link, {}, options, streamed);
  }

  #request(method: string, path: string, fields: object, options: CallOptions): [string, RequestInit] {
    const headers =
      method === "POST"
        ? { ...this.#headers, "idempotency-key": options.idempotencyKey ?? randomKey() }
        : this.#headers;
    return method === "GET" || method === "DELETE"
      ? [this.baseUrl + path + query(fields), { method, headers }]
      : [this.baseUrl + path, { method, headers, body: JSON.stringify(fields, refusingNulled) }];
  }

  async #send<T>(
    url: string,
    init: RequestInit,
    { signal, repeatable = true }: Sending,
    read: (response: Response, attempt: Attempt) => T | Promise<T>,
  ): Promise<T> {
    let mayHaveLanded = false;
    for (let retries = 0; ; retries++) {
      const attempt = new Attempt(url, this.#timeoutMs, signal);
      try {
        const response = await attempt.within(
          this.#fetch(url, { ...init, redirect: "manual", signal: attempt.signal }),
        );
        const wasDeleted = init.method === "DELETE" && mayHaveLanded && response.status === 404;
        if (response.ok || wasDeleted) return await read(response, attempt);
        throw refusal(response, await attempt.within(response.text()));
      } catch (error) {
        const hadNoEffect = error instanceof RateLimitError;
        if (retries >= this.#maxRetries || !mayPass(error) || !(repeatable || hadNoEffect)) throw error;
        mayHaveLanded ||= !hadNoEffect;
        const askedFor = error instanceof APIError ? (error.retryAfter ?? 0) * 1000 : 0;
        await pause(Math.max(askedFor, Math.min(250 * 2 ** retries, 4000) * (1 - Math.random() / 2)), signal);
      }
    }
  }
}

/** One try at a request, which ends at the caller's signal or after too long a silence. */
class Attempt {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor(
    private readonly url: string,
    private readonly timeoutMs: number,
    private readonly callers?: AbortSignal,
  ) {
    callers?.throwIfAborted();
  }

  async within<T>(step: Promise<T>): Promise<T> {
    const abort = () => this.#controller.abort();
    const timer = setTimeout(abort, Math.min(this.timeoutMs, 2 ** 31 - 1));
    if (this.callers?.aborted) abort();
    this.callers?.addEventListener("abort", abort);
    try {
      return await step;
    } catch (cause) {
      this.callers?.throwIfAborted();
      const { origin } = new URL(this.url);
      throw this.signal.aborted
        ? new TimedOutError(`${origin} did not answer in time.`)
        : new TransportError(`The connection to ${origin} failed.`, { cause });
    } finally {
      clearTimeout(timer);
      this.callers?.removeEventListener("abort", abort);
    }
  }
}

function streamed(response: Response, attempt: Attempt): Streamed {
  async function* body() {
    const reader = response.body?.getReader();
    if (!reader) return;
    try {
      for (;;) {
        const { done, value } = await attempt.within(reader.read());
        if (done) return;
        yield value;
      }
    } finally {
      reader.cancel().catch(() => {});
    }
  }
  return { headers: response.headers, body: body() };
}

export function parsed<T>(text: string): T {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new TransportError("The reply is not JSON. Check `baseUrl`.", { cause });
  }
}

/** An id as one step of a path. It may come from a model, so it must not be able to name another route. */
export function segment(id: string): string {
  if (typeof id !== "string" || !/^[^/.][^/]*$/.test(id)) {
    throw new NotFoundError(404, { code: "not_found", message: "There is nothing with that id." });
  }
  return encodeURIComponent(id);
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, ms);
    signal?.addEventListener("abort", stop, { once: true });
  });
}

function refusal({ status, headers }: Response, text: string): APIError {
  const Kind = status >= 500 ? ServerError : (BY_STATUS[status] ?? APIError);
  let details = { message: `The service answered ${status || "with a redirect"}.` };
  try {
    const { error } = JSON.parse(text);
    if (error.message) details = error;
  } catch {
    // A proxy's own error page.
  }
  return new Kind(status, details, headers);
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof APIError)) return error instanceof TransportError;
  if (error.code === "memory_quota_exceeded" || error.code === "provider_not_configured") return false;
  return (error.status === 429 || error.status >= 500) && (error.retryAfter ?? 0) <= LONGEST_RETRY_AFTER;
}

/** JSON turns an invalid date into null, which the service would take as no date. */
function refusingNulled(this: Record<string, unknown>, name: string, value: unknown): unknown {
  if (value === null && this[name] instanceof Date) throw new TypeError(`\`${name}\` is an invalid Date.`);
  return value;
}

function query(fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

// Pages served over plain HTTP have no `crypto.randomUUID`.
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function checkedUrl(given: string): string {
  const url = given.trim();
  if (!url) throw new ConfigurationError("Pass `baseUrl`, or set REVERIE_URL.");
  try {
    const { href, protocol, search, hash } = new URL(url, globalThis.location?.href);
    if (/^https?:$/.test(protocol) && !search && !hash) return href.replace(/\/+$/, "");
  } catch {
    // Reported below.
  }
  throw new ConfigurationError("`baseUrl` must look like https://host or https://host/path.");
}

function bearer(given = ""): string {
  const key = given.trim();
  if (!key) throw new ConfigurationError("Pass `apiKey`, or set REVERIE_API_KEY.");
  if (!/^[ -~]+$/.test(key)) {
    throw new ConfigurationError("The API key holds a character that no key has. Copy it again.");
  }
  return `Bearer ${key}`;
}
