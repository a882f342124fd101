import type * as t from "./memory-types.js";
import { type CallOptions, type Service, segment } from "./service.js";

/** `client.memory`. `userId` may be undefined with a user token, or in a shared scope. */
export class Memories {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  /** What is known that bears on `query`, as a block for a system message. Empty if nothing does. */
  async recall(userId: string | undefined, query: string, options?: t.RecallOptions, call?: CallOptions) {
    return (await this.searchUser({ ...options, userId, query }, call)).context;
  }

  /** Extracts the durable facts of one exchange, and stores them. */
  remember(
    userId: string | undefined,
    exchange: t.Exchange,
    options?: t.RememberOptions,
    call?: CallOptions,
  ) {
    return this.#post<t.Remembered>("remember", { ...options, ...said(exchange), userId }, call);
  }

  /** As `remember`, but resolves once the exchange is queued. `receipts.wait` gives the outcome. */
  rememberLater(
    userId: string | undefined,
    exchange: t.Exchange,
    options?: t.RememberOptions,
    call?: CallOptions,
  ) {
    return this.#post<{ requestId: string }>(
      "remember",
      { ...options, ...said(exchange), userId, async: true },
      call,
    );
  }

  /** The hits for `query`, best first, with the block that `recall` would give. */
  searchUser(options: t.SearchOptions, call?: CallOptions) {
    return this.#post<t.Found>("recall", options, call);
  }

  /** Another name for `searchUser`, which serves every scope. */
  search(options: t.SearchOptions, call?: CallOptions) {
    return this.searchUser(options, call);
  }

  /** Stores `content` as one fact, with no extraction. */
  write(options: t.Storing & t.NewFact, call?: CallOptions) {
    return this.#post<t.Written>("write", options, call);
  }

  /** Stores up to 50 facts, all or none. */
  writeBatch(options: t.Storing & { memories: t.NewFact[] }, call?: CallOptions) {
    return this.#post<t.WrittenBatch>("write/batch", options, call);
  }

  /** Keeps up to 50 messages for recall, with no extraction. */
  writeMessages(options: t.Address & { threadId?: string; messages: t.NewMessage[] }, call?: CallOptions) {
    return this.#post<t.KeptMessages>("messages", options, call);
  }

  /** One page of current facts, newest first. */
  list(options: t.ListOptions = {}, call?: CallOptions) {
    return this.#get<t.MemoryPage>("list", options, call);
  }

  /** Every current fact, newest first. `limit` is the size of a page. */
  async *listAll(options: t.ListOptions = {}, call?: CallOptions): AsyncGenerator<t.Memory> {
    let cursor = options.cursor;
    do {
      const page = await this.list({ limit: 100, ...options, cursor }, call);
      yield* page.memories;
      cursor = page.nextCursor;
    } while (cursor);
  }

  async fetch(id: string, call?: CallOptions) {
    return this.#get<t.Memory>(idSegment(id), {}, call);
  }

  /** A fact's earlier and later versions, oldest first. */
  async history(id: string, call?: CallOptions) {
    return this.#get<{ versions: t.Version[] }>(`${idSegment(id)}/history`, {}, call);
  }

  /** Erases one memory, with the versions that it superseded. */
  async forget(id: string, call?: CallOptions): Promise<{ deleted: true; id: string }> {
    await this.#service.call("DELETE", `/v1/memory/${idSegment(id)}`, {}, call);
    return { deleted: true, id };
  }

  /** Erases what matches every filter, or with none the whole scope. An undefined filter is refused. */
  forgetByFilter(options: t.ForgetOptions, call?: CallOptions) {
    // JSON would drop an undefined filter, and so widen the erasure. The service refuses a null.
    const filters = Object.entries(options).map(([name, value]) => [name, value ?? null]);
    return this.#post<t.Forgotten>("forget", Object.fromEntries(filters), call);
  }

  /** Weak, long unused facts. Deletes nothing. */
  forgetSuggestions(options: t.Address & { limit?: number; minIdleDays?: number } = {}, call?: CallOptions) {
    return this.#get<t.Suggestions>("forget-suggestions", options, call);
  }

  /** Stores the entities and relations in a text, and none of the text. */
  rememberGraph(options: t.Address & t.Exchange & { text?: string }, call?: CallOptions) {
    return this.#post<t.GraphWritten>("graph", options, call);
  }

  /** Walks outward from `entity`. */
  graph(options: t.Address & { entity: string; hops?: number }, call?: CallOptions) {
    return this.#get<t.Graph>("graph", options, call);
  }

  /** Most mentioned first. */
  entities(options: t.Address & { type?: string; limit?: number } = {}, call?: CallOptions) {
    return this.#get<t.Entities>("entities", options, call);
  }

  /** One page of everything in a scope, oldest first. */
  export(options: t.Paged = {}, call?: CallOptions) {
    return this.#post<t.ExportPage>("export", options, call);
  }

  async *exportPages(options: t.Paged = {}, call?: CallOptions): AsyncGenerator<t.ExportPage> {
    let cursor = options.cursor;
    do {
      const page = await this.export({ ...options, cursor }, call);
      yield page;
      cursor = page.nextCursor;
    } while (cursor);
  }

  /** Exports a scope, or with `all` the project, to a file. `jobs.download` reads it. */
  startExport(options: t.Address | { all: true }, call?: CallOptions) {
    return this.#post<t.Started>("exports", options, call);
  }

  /** Imports up to 200 lines of an export. A record that was imported before is skipped. */
  importRecords(records: object[], call?: CallOptions) {
    return this.#post<t.Imported>("import", { records }, call);
  }

  /** Exports all that one person wrote, in every scope and smith. */
  exportPerson(userId: string, call?: CallOptions) {
    return this.#post<t.Started>("people/export", { userId }, call);
  }

  /** Erases all that one person wrote, in every scope and smith. */
  forgetPerson(userId: string, call?: CallOptions) {
    return this.#post<t.Started>("people/forget", { userId }, call);
  }

  /** Stored memories, and this month's operations, against their limits. */
  usage(call?: CallOptions) {
    return this.#get<t.Usage>("usage", {}, call);
  }

  #post<T>(route: string, fields: object, call?: CallOptions) {
    return this.#service.call<T>("POST", `/v1/memory/${route}`, fields, call);
  }

  #get<T>(route: string, fields: object, call?: CallOptions) {
    return this.#service.call<T>("GET", `/v1/memory/${route}`, fields, call);
  }
}

function said({ user, assistant }: t.Exchange): t.Exchange {
  return { user, assistant };
}

/** The prefix keeps an id such as `settings` from naming a route. */
function idSegment(id: string): string {
  return segment(`mem_${String(id).replace(/^mem_/, "")}`);
}
