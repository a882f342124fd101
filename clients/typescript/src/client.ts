import { Jobs, Receipts } from "./background.js";
import { Completions, Sessions } from "./chat.js";
import { Memories } from "./memory.js";
import { type CallOptions, type ClientOptions, Service } from "./service.js";
import { Agents, Smiths, Tokens } from "./smiths.js";

export class Reverie {
  readonly baseUrl: string;
  readonly memory: Memories;
  readonly receipts: Receipts;
  readonly jobs: Jobs;
  readonly chat: { readonly completions: Completions };
  readonly sessions: Sessions;
  readonly smiths: Smiths;
  readonly agents: Agents;
  readonly tokens: Tokens;
  readonly #service: Service;

  constructor(options: ClientOptions = {}) {
    const service = new Service(options);
    this.#service = service;
    this.baseUrl = service.baseUrl;
    this.memory = new Memories(service);
    this.receipts = new Receipts(service);
    this.jobs = new Jobs(service);
    this.chat = { completions: new Completions(service) };
    this.sessions = new Sessions(service);
    this.smiths = new Smiths(service);
    this.agents = new Agents(service);
    this.tokens = new Tokens(service);
  }

  /** Calls any route, and gives its JSON. `fields` are the body or the query. */
  request<T = unknown>(method: string, path: string, fields?: object, call?: CallOptions): Promise<T> {
    const repeatable = method !== "POST" || path.startsWith("/v1/memory/");
    return this.#service.call(method, path, fields, { ...call, repeatable });
  }
}
