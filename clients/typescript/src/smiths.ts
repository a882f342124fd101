/** `client.smiths`, `client.agents` and `client.tokens`. */

import { readEvents, type StreamEvent } from "./events.js";
import type { Started } from "./memory-types.js";
import { type CallOptions, type Service, segment } from "./service.js";
import type * as t from "./smith-types.js";

/** A smith is one end user's assistant. */
export class Smiths {
  readonly memory: SmithMemory;
  readonly runs: Runs;
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
    this.memory = new SmithMemory(service);
    this.runs = new Runs(service);
  }

  /** Gives the existing smith if one has the same `external_id` and agent. */
  create(smith: t.SmithChange & { external_id?: string } = {}, call?: CallOptions) {
    return this.#service.call<t.Smith>("POST", "/v1/smiths", smith, call);
  }

  async get(smithId: string, call?: CallOptions) {
    return this.#service.call<t.Smith>("GET", smith(smithId), {}, call);
  }

  async update(smithId: string, change: t.SmithChange, call?: CallOptions) {
    return this.#service.call<t.Smith>("PATCH", smith(smithId), change, call);
  }

  /** Erases the smith and all its memory. */
  async delete(smithId: string, call?: CallOptions): Promise<void> {
    await this.#service.call("DELETE", smith(smithId), {}, call);
  }

  listAll(filters: { external_id?: string; agent_id?: string } = {}, call?: CallOptions) {
    return all<t.Smith>(this.#service, "/v1/smiths", filters, call);
  }

  usage(smithId: string, call?: CallOptions) {
    return all<t.UsageLine>(this.#service, `${smith(smithId)}/usage`, {}, call);
  }

  async startExport(smithId: string, call?: CallOptions) {
    return this.#service.call<Started>("POST", `${smith(smithId)}/exports`, {}, call);
  }
}

export class SmithMemory {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  /** The smith's working memory: one document about its user. */
  async get(smithId: string, call?: CallOptions) {
    return this.#service.call<{ content: string }>("GET", `${smith(smithId)}/memory`, {}, call);
  }

  async replace(smithId: string, content: string, call?: CallOptions) {
    return this.#service.call<{ content: string }>("PUT", `${smith(smithId)}/memory`, { content }, call);
  }

  /** The earlier messages that a run would retrieve, best first. */
  async recall(
    smithId: string,
    search: { query: string; limit?: number; thread_id?: string },
    call?: CallOptions,
  ) {
    const path = `${smith(smithId)}/memory/recall`;
    return (await this.#service.call<{ data: t.SmithHit[] }>("POST", path, search, call)).data;
  }

  observations(smithId: string, call?: CallOptions) {
    return all<t.Observation>(this.#service, `${smith(smithId)}/memory/observations`, {}, call);
  }
}

export class Runs {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  async create(smithId: string, run: t.NewRun, call?: CallOptions) {
    const path = `${smith(smithId)}/runs`;
    return this.#service.call<t.Run>("POST", path, withMessages(run), { ...call, repeatable: false });
  }

  async stream(smithId: string, run: t.NewRun, call?: CallOptions): Promise<AsyncIterable<StreamEvent>> {
    const fields = { ...withMessages(run), stream: true };
    return readEvents((await this.#service.stream(`${smith(smithId)}/runs`, fields, call)).body);
  }

  async get(smithId: string, runId: string, call?: CallOptions) {
    return this.#service.call<t.Run>("GET", `${smith(smithId)}/runs/${segment(runId)}`, {}, call);
  }

  listAll(smithId: string, filters: { status?: t.Run["status"] } = {}, call?: CallOptions) {
    return all<t.Run>(this.#service, `${smith(smithId)}/runs`, filters, call);
  }
}

/** An agent is configuration that smiths share. */
export class Agents {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  create(agent: t.Config & { name: string }, call?: CallOptions) {
    return this.#service.call<t.Agent>("POST", "/v1/agents", agent, call);
  }

  async get(agentId: string, call?: CallOptions) {
    return this.#service.call<t.Agent>("GET", `/v1/agents/${segment(agentId)}`, {}, call);
  }

  async update(agentId: string, change: t.Config & { name?: string }, call?: CallOptions) {
    return this.#service.call<t.Agent>("PATCH", `/v1/agents/${segment(agentId)}`, change, call);
  }

  async delete(agentId: string, call?: CallOptions): Promise<void> {
    await this.#service.call("DELETE", `/v1/agents/${segment(agentId)}`, {}, call);
  }

  listAll(call?: CallOptions) {
    return all<t.Agent>(this.#service, "/v1/agents", {}, call);
  }
}

export class Tokens {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  /** A credential that lasts a day at most. For a browser, pass `scope: "user"` and `user_id`. */
  create(token: t.NewToken, call?: CallOptions) {
    return this.#service.call<t.Token>("POST", "/v1/tenant/tokens", token, call);
  }

  async revoke(tokenId: string, call?: CallOptions): Promise<void> {
    await this.#service.call("DELETE", `/v1/tenant/tokens/${segment(tokenId)}`, {}, call);
  }
}

async function* all<T>(
  service: Service,
  path: string,
  filters: object,
  call?: CallOptions,
): AsyncGenerator<T> {
  type Page = { data: T[]; next_cursor: string | null };
  let cursor: string | null = null;
  do {
    const page: Page = await service.call("GET", path, { ...filters, limit: 100, cursor }, call);
    yield* page.data;
    cursor = page.next_cursor;
  } while (cursor);
}

function smith(smithId: string): string {
  return `/v1/smiths/${segment(smithId)}`;
}

function withMessages(run: t.NewRun): t.NewRun {
  return typeof run.input === "string" ? { ...run, input: [{ role: "user", content: run.input }] } : run;
}
