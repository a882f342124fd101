import { Reverie } from "../client.js";

export interface Connection {
  /** A user token, never a project key. Leave it out if `baseUrl` is a proxy of yours that adds one. */
  apiKey?: string;
  /** The page's own origin by default. */
  baseUrl?: string;
}

export function connect({ apiKey, baseUrl }: Connection): Reverie {
  return new Reverie({ apiKey: apiKey ?? null, baseUrl: baseUrl ?? "/" });
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
