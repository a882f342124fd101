/** What the smith routes take and give. Their fields are snake_case, as on the wire. */

import type { Metadata } from "./memory-types.js";

/** Null clears an override. */
export interface Config {
  model?: string | null;
  instructions?: string | null;
  auto_memory?: boolean | null;
  memory_consolidation?: boolean | null;
  recall_scope?: "smith" | "thread" | null;
}

export interface SmithChange extends Config {
  display_name?: string | null;
  metadata?: Metadata;
  agent_id?: string;
}

export interface Smith extends Required<SmithChange> {
  id: string;
  external_id: string | null;
  created_at: string;
}

export interface Agent {
  id: string;
  name: string;
  is_default: boolean;
  draft: Required<Config>;
  created_at: string;
  updated_at: string;
}

export interface NewRun {
  /** One user message, or several messages. */
  input: string | { role: "user" | "assistant"; content: string }[];
  thread_id?: string;
  metadata?: Metadata;
  response_format?: object;
}

export interface Run {
  id: string;
  smith_id: string;
  thread_id: string;
  status: "queued" | "running" | "completed" | "failed";
  input: { role: string; content: string }[];
  output: { content: string | null } | null;
  stop_reason: string | null;
  warnings: unknown[];
  usage: { input_tokens: number; output_tokens: number; total_tokens: number; cost: number } | null;
  metadata: Metadata;
  created_at: string;
  updated_at: string;
}

export interface SmithHit {
  thread_id: string | null;
  content: string;
  score: number;
}

export interface Observation {
  content: string;
  thread_id: string | null;
  created_at: string;
}

export interface UsageLine {
  kind: "run" | "memory_embedding" | "memory_update" | "memory_consolidation";
  run_id: string | null;
  model: string;
  input_tokens: number;
  output_tokens: number;
  provider_cost: number;
  margin: number;
  cost: number;
  created_at: string;
}

export type NewToken = { ttl_seconds?: number; name?: string } & (
  | { scope: "user"; user_id: string }
  | { scope?: "smith"; smith_id: string; permissions: string[] }
  | { scope: "admin" }
);

export interface Token {
  id: string;
  token: string;
  scope: string;
  sub: string | null;
  scopes: string[];
  expires_at: string;
}
