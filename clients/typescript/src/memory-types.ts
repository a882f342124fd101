/** What the memory routes take and give. Instants in replies are ISO 8601 text. */

export type Instant = Date | string;
export type Scope = "user" | "session" | "workspace" | "org";
export type Metadata = Record<string, unknown>;

export interface Where {
  scope?: Scope;
  sessionId?: string;
  workspaceId?: string;
  orgId?: string;
  namespace?: string;
}

export interface Address extends Where {
  /** The key of the `user` scope. In other scopes, the author. A user token implies it. */
  userId?: string;
}

export interface Extract {
  model?: string;
  prompt?: string;
  minImportance?: number;
}

export interface NewFact {
  content: string;
  importance?: number;
  occurredAt?: Instant;
  /** A name for a slot: the fact supersedes the current one with the same key. */
  key?: string;
}

export interface NewMessage {
  content: string;
  role?: "user" | "assistant" | "system" | "tool";
  name?: string;
  occurredAt?: Instant;
}

export interface Storing extends Address {
  metadata?: Metadata;
  expiresAt?: Instant;
}

export interface Exchange {
  user?: string | null;
  assistant?: string | null;
}

export interface RememberOptions extends Where {
  occurredAt?: Instant;
  keepMessages?: boolean;
  threadId?: string;
  extract?: Extract;
}

export interface RecallOptions extends Where {
  topK?: number;
  threshold?: number;
  asOf?: Instant;
  graph?: boolean;
  maxTokens?: number;
  /** Up to three more scopes, ranked together with this one. */
  include?: Address[];
  mode?: "inject" | "index";
}

export interface SearchOptions extends RecallOptions, Address {
  query?: string;
}

export interface Paged extends Address {
  limit?: number;
  cursor?: string | null;
}

export interface ListOptions extends Paged {
  kind?: "fact" | "message" | "all";
}

export interface ForgetOptions extends Address {
  before?: Instant;
  ids?: string[];
}

export interface Costed {
  costUsd: number;
  model: string;
  provider: string;
}

export interface Fact {
  id: string;
  content: string;
  importance: number;
}

interface Placed extends Fact {
  scope: Scope;
  namespace: string | null;
  author: string | null;
  createdAt: string;
}

export interface Written extends Placed, Costed {
  scopeKey: string;
  expiresAt: string | null;
}

export interface WrittenBatch extends Costed {
  written: Fact[];
  count: number;
  requested: number;
  scope: Scope;
  scopeKey: string;
}

export interface Remembered extends Costed {
  written: Fact[];
  extracted: number;
  count: number;
  scope: Scope;
}

export interface KeptMessages extends Costed {
  written: { id: string; content: string; index: number }[];
  count: number;
  requested: number;
}

export interface Hit extends Placed {
  kind: "fact" | "message";
  score: number;
  occurredAt: string;
  source: "vector" | "graph" | "session";
  hops?: number;
  role?: string;
  name?: string;
}

export interface Found extends Costed {
  results: Hit[];
  count: number;
  latencyMs: number;
  /** The hits as a block for a system message. Empty when there are none. */
  context: string;
}

export interface Version {
  id: string;
  content: string;
  occurredAt: string;
  validTo: string | null;
  createdAt: string;
}

export interface Memory extends Placed, Version {
  kind: "fact" | "message";
  scopeKey: string | null;
  metadata: Metadata;
  key: string | null;
  status: "active" | "superseded";
  accessCount: number;
  lastAccessedAt: string | null;
  expiresAt: string | null;
  updatedAt: string;
}

export interface MemoryPage {
  memories: Memory[];
  count: number;
  nextCursor: string | null;
}

export interface Forgotten {
  forgotten: number;
  /** A job is still deleting. Nothing that matched is returned meanwhile. */
  truncated: boolean;
  scope: Scope;
  scopeKey: string;
  jobId: string | null;
  clearedSession?: true;
}

export interface Suggestions {
  suggestions: (Fact & { strength: number; idleDays: number })[];
  count: number;
  evaluated: number;
}

export interface ExportedMemory extends Placed, Version {
  kind: string;
  metadata: Metadata;
  status: "active" | "superseded";
  supersededBy: string | null;
}

export interface ExportPage {
  scope: Scope;
  scopeKey: string;
  exportedAt: string;
  memories: ExportedMemory[];
  entities: Record<string, unknown>[];
  edges: Record<string, unknown>[];
  count: number;
  nextCursor: string | null;
  truncated: boolean;
}

export interface Imported {
  imported: number;
  skipped: number;
  /** Places in the records that were sent. */
  expired: number[];
  screened: number[];
}

export interface GraphWritten extends Costed {
  entities: number;
  created: number;
  merged: number;
  relations: number;
}

export interface Named {
  id: string;
  name: string;
  type: string;
}

export interface Graph {
  seed: Named | null;
  nodes: (Named & { hops: number; path: string[] })[];
  edges: { source: string; relation: string; target: string; sourceId: string; targetId: string }[];
  message?: string;
}

export interface Entities {
  entities: (Named & { aliases: string[]; mentionCount: number; createdAt: string })[];
  count: number;
}

export interface Started {
  jobId: string;
}

export type Usage = { tier: string } & Record<
  "stored" | "searches" | "writes",
  { used: number; limit: number | null }
>;
