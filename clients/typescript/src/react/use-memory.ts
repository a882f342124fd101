"use client";

import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { NotFoundError } from "../errors.js";
import type { Address, ExportPage, Hit, Memory, Metadata, Written } from "../memory-types.js";
import { asError, type Connection, connect } from "./connection.js";

export interface UseMemoryOptions extends Connection, Address {
  /** How many to list. 50 by default. */
  limit?: number;
  /** True skips the load on mount. */
  manual?: boolean;
}

/** An action that fails sets `error`, and rejects if you await it. */
export interface UseMemoryResult {
  /** Newest first. */
  memories: Memory[];
  loading: boolean;
  error: string | null;
  refresh(): Promise<void>;
  write(content: string, options?: { importance?: number; metadata?: Metadata }): Promise<Written>;
  /** Gives the hits, and leaves `memories` alone. */
  search(query: string, topK?: number): Promise<Hit[]>;
  /** Takes the memory off the list at once, and puts it back if erasing it fails. */
  forget(id: string): Promise<void>;
  /** Downloads everything in the scope as a JSON file. */
  exportAll(): Promise<void>;
}

interface State {
  loaded: Memory[];
  forgotten: string[];
  loading: boolean;
  error: string | null;
}

export function useMemory(options: UseMemoryOptions = {}): UseMemoryResult {
  const { apiKey, baseUrl, scope, userId, sessionId, workspaceId, orgId, namespace } = options;
  const { limit = 50, manual = false } = options;
  const source = useMemo(
    () => ({ apiKey, baseUrl, address: { scope, userId, sessionId, workspaceId, orgId, namespace } }),
    [apiKey, baseUrl, scope, userId, sessionId, workspaceId, orgId, namespace],
  );
  // State is tied to its source, so one user's list or late reply never shows under another.
  const blank = { source, loaded: [], forgotten: [], loading: !manual, error: null };
  const [held, setHeld] = useState<State & { source: typeof source }>(blank);
  if (held.source !== source) setHeld(blank);
  const state: State = held.source === source ? held : blank;
  const latestLoad = useRef(0);

  const update = useCallback(
    (change: (state: State) => Partial<State>) =>
      setHeld((now) => (now.source === source ? { ...now, ...change(now) } : now)),
    [source],
  );

  const actions = useMemo(() => {
    const { address } = source;
    const memory = () => connect(source).memory;

    function act<T>(action: () => Promise<T>): Promise<T> {
      update(() => ({ error: null }));
      const outcome = action();
      outcome.catch((thrown) => update(() => ({ error: asError(thrown).message })));
      return outcome;
    }

    const refresh = () =>
      act(async () => {
        const load = ++latestLoad.current;
        const updateIfLatest = (fields: Partial<State>) =>
          load === latestLoad.current && update(() => fields);
        updateIfLatest({ loading: true });
        try {
          const loaded: Memory[] = [];
          for await (const each of memory().listAll({ ...address, limit })) {
            if (loaded.push(each) >= limit) break;
          }
          updateIfLatest({ loaded });
        } finally {
          updateIfLatest({ loading: false });
        }
      });

    return {
      refresh,
      write: (content, details) =>
        act(async () => {
          const written = await memory().write({ ...details, ...address, content });
          // The write stands even if the list cannot be reloaded, which `error` then shows.
          await refresh().catch(() => {});
          return written;
        }),
      search: (query, topK = 5) =>
        act(async () => (await memory().search({ ...address, query, topK })).results),
      forget: (id) =>
        act(async () => {
          update(({ forgotten }) => ({ forgotten: [...forgotten, id] }));
          try {
            await memory().forget(id);
          } catch (error) {
            if (error instanceof NotFoundError && error.code) return;
            update(({ forgotten }) => ({ forgotten: forgotten.filter((each) => each !== id) }));
            throw error;
          }
        }),
      exportAll: () => act(async () => download(await wholeExport(memory().exportPages(address)))),
    } satisfies Partial<UseMemoryResult>;
  }, [source, update, limit]);

  useEffect(() => {
    if (!manual) actions.refresh();
  }, [manual, actions]);

  const { loaded, forgotten, loading, error } = state;
  const memories = useMemo(() => loaded.filter(({ id }) => !forgotten.includes(id)), [loaded, forgotten]);
  return { memories, loading, error, ...actions };
}

async function wholeExport(pages: AsyncIterable<ExportPage>): Promise<object> {
  const all: ExportPage[] = [];
  for await (const page of pages) all.push(page);
  const memories = all.flatMap((page) => page.memories);
  const entities = all.flatMap((page) => page.entities);
  const edges = all.flatMap((page) => page.edges);
  return { ...all.at(-1), memories, entities, edges, count: memories.length };
}

function download(contents: object): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    new Blob([JSON.stringify(contents, null, 2)], { type: "application/json" }),
  );
  link.download = `memories-${new Date().toISOString().slice(0, 10)}.json`;
  link.click();
  // Some browsers read the URL only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
