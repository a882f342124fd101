// The parts of the API's replies that the console reads. For the type checker only.

interface Project {
  id: string;
  name: string;
  tier: string;
  credential_id: string;
}

interface ProjectKey {
  id: string;
  name: string | null;
  created_at: string;
}

interface ScopeSummary {
  scope: string;
  scopeKey: string;
  memories: number;
  entities: number;
  erasing: boolean;
  updatedAt: string | null;
}

interface Remembered {
  id: string;
  kind: "fact" | "message";
  content: string;
  importance: number;
  namespace: string | null;
  author: string | null;
  occurredAt: string;
  createdAt: string;
}

interface Memory extends Remembered {
  metadata: object;
  key: string | null;
  accessCount: number;
  lastAccessedAt: string | null;
  expiresAt: string | null;
}

interface Version {
  content: string;
  occurredAt: string;
  validTo: string | null;
  createdAt: string;
}

interface Hit extends Remembered {
  score: number;
  source: "vector" | "graph" | "session";
  why: { similarity: number | null; words: string[]; signals: Record<string, number>; path: string[] };
}

interface Explanation {
  results: Hit[];
  count: number;
  context: string;
  threshold: number;
  tokens: number;
  latencyMs: number;
}

interface GraphNode {
  id: string;
  name: string;
  type: string;
  aliases: string[];
}

interface GraphEdge {
  sourceId: string;
  relation: string;
  targetId: string;
}

interface GraphMap {
  nodes: GraphNode[];
  edges: GraphEdge[];
  facts: { id: string; summary: string; entityIds: string[] }[];
  truncated: boolean;
}

interface Suggestion {
  id: string;
  content: string;
  strength: number;
  idleDays: number;
  importance: number;
}

interface Counter {
  used: number;
  limit: number | null;
}

interface Usage {
  tier: string;
  stored: Counter;
  searches: Counter;
  writes: Counter;
}

interface AuditEntry {
  action: string;
  actor: string;
  scope: string | null;
  subject: string | null;
  count: number;
  requestId: string;
  createdAt: string;
}

interface Settings {
  enabled: boolean;
  graphEnabled: boolean;
  extractionModel: string;
  extractionPrompt: string | null;
  minImportance: number;
  maxMemoriesPerExchange: number;
  chatModels: string[];
  tokenCallsDaily: number;
  embeddingModel: string;
  sessionTtlSeconds: number;
  maxSearchesMonthly: number | null;
  maxWritesMonthly: number | null;
  redact: string[];
}

interface SettingsReply {
  settings: Settings;
  modelChoices: { value: string; label: string }[];
  embeddingChoices: string[];
  modelKeys: Record<string, boolean>;
}

type Status = "pending" | "success" | "error";

interface Job {
  jobId: string;
  kind: string;
  status: Status;
  count: number;
  counts: Record<string, number>;
  error: string | null;
  downloadUrl: string | null;
  createdAt: string;
}

interface Receipt {
  requestId: string;
  status: Status;
  extracted: number | null;
  written: number | null;
  scope: string;
  error: string | null;
  message: string | null;
  createdAt: string;
}

interface Smith {
  id: string;
  external_id: string | null;
  display_name: string | null;
  model: string | null;
  auto_memory: boolean;
  memory_consolidation: boolean;
  recall_scope: "smith" | "thread";
  created_at: string;
}

interface Observation {
  content: string;
  thread_id: string;
  created_at: string;
}
