// tests/clients/test_typescript.py starts the service, and gives each file a project of its own.

import { Reverie } from "reverie-client";

export const client = new Reverie();
export const model = "gpt-4o-mini";

/**
 * @template T
 * @param {AsyncIterable<T>} iterable
 */
export async function gathered(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** @param {AsyncIterable<{ delta: string }>} stream */
export async function textOf(stream) {
  return (await gathered(stream)).map(({ delta }) => delta).join("");
}

/** @param {{ content: string }[]} memories */
export const contents = (memories) => memories.map(({ content }) => content);
