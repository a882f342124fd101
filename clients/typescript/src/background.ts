/** `client.receipts` and `client.jobs`: work that ends after the call that began it. */

import { TimedOutError, WorkFailedError } from "./errors.js";
import { type CallOptions, pause, type Service, segment } from "./service.js";

interface Work {
  status: "pending" | "success" | "error";
  error: string | null;
  /** A receipt's `error` is a code, and this is the same in words. */
  message?: string | null;
  finishedAt: string | null;
}

export interface Receipt extends Work {
  requestId: string;
  extracted: number | null;
  written: number | null;
  scope: string | null;
}

export interface Job extends Work {
  jobId: string;
  kind: string;
  count: number;
  counts: Record<string, number>;
  downloadUrl: string | null;
  createdAt: string;
}

export interface WaitOptions extends CallOptions {
  timeoutMs?: number;
}

export class Receipts {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  async get(requestId: string, call?: CallOptions) {
    return this.#service.call<Receipt>("GET", `/v1/memory/writes/${segment(requestId)}`, {}, call);
  }

  /** The receipt once it has succeeded. Throws `WorkFailedError`, or `TimedOutError` after two minutes. */
  wait(requestId: string, { timeoutMs = 120_000, signal }: WaitOptions = {}) {
    return succeeded(() => this.get(requestId, { signal }), `Write ${requestId}`, timeoutMs, signal);
  }
}

export class Jobs {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  async get(jobId: string, call?: CallOptions) {
    return this.#service.call<Job>("GET", `/v1/memory/jobs/${segment(jobId)}`, {}, call);
  }

  /** The job once it has succeeded. Throws `WorkFailedError`, or `TimedOutError` after an hour. */
  wait(jobId: string, { timeoutMs = 3_600_000, signal }: WaitOptions = {}) {
    return succeeded(() => this.get(jobId, { signal }), `Job ${jobId}`, timeoutMs, signal);
  }

  /** Waits for an export, then streams its JSON Lines file in chunks of bytes. */
  async download(jobId: string, options: WaitOptions = {}): Promise<AsyncIterable<Uint8Array>> {
    const { downloadUrl } = await this.wait(jobId, options);
    if (!downloadUrl) throw new WorkFailedError(`Job ${jobId} has no file. An export's file lasts a day.`);
    return (await this.#service.download(downloadUrl, options)).body;
  }
}

async function succeeded<T extends Work>(
  get: () => Promise<T>,
  name: string,
  timeoutMs: number,
  signal?: AbortSignal,
) {
  const giveUpAt = performance.now() + timeoutMs;
  for (let ms = 20; ; ms = Math.min(ms * 1.5, 2000)) {
    const work = await get();
    if (work.status === "success") return work;
    if (work.status === "error") {
      throw new WorkFailedError(
        `${name} failed: ${work.message ?? work.error}`,
        work.message ? work.error : null,
      );
    }
    const left = giveUpAt - performance.now();
    if (left <= 0) throw new TimedOutError(`${name} is still pending after ${timeoutMs / 1000} s.`);
    await pause(Math.min(ms, left), signal);
  }
}
