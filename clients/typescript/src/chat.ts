/** `client.chat` and `client.sessions`. */

import { readEvents, type StreamEvent } from "./events.js";
import type { Address, Extract, Metadata, RecallOptions } from "./memory-types.js";
import { type CallOptions, type Service, segment } from "./service.js";

/** Offer this to a model in `index` mode, and answer its calls with `memory.fetch`. */
export const MEMORY_FETCH_TOOL = {
  type: "function" as const,
  function: {
    name: "memory_fetch",
    description:
      "Read the full text of one memory. Use an id from the memory index, and only when its summary is not enough.",
    parameters: {
      type: "object",
      properties: { id: { type: "string" } },
      required: ["id"],
      additionalProperties: false,
    },
  },
};

export interface ChatMemory extends Address, RecallOptions {
  retrieve?: boolean;
  write?: boolean;
  keepMessages?: boolean;
  extract?: Extract;
}

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface ChatMessage {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content?: string | object[] | null;
  name?: string;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

export interface ChatParams {
  model: string;
  messages: ChatMessage[];
  memory?: ChatMemory;
  /** Other fields, such as `tools` and `temperature`, go to the model as they are. */
  [field: string]: unknown;
}

export interface ChatCompletion {
  id: string;
  model: string;
  choices: {
    index: number;
    message: { role: "assistant"; content: string | null; refusal?: string | null; tool_calls?: ToolCall[] };
    finish_reason: string | null;
  }[];
  usage?: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
  memory?: {
    retrieved: { id: string; score: number; content: string }[];
    write_status: "pending" | "disabled";
    write_request_id: string | null;
  };
}

export interface ChatStream extends AsyncIterable<Omit<StreamEvent, "name">> {
  memoriesRetrieved: number;
  /** The writeback's receipt. */
  writeRequestId: string | null;
}

export interface Session {
  id: string;
  status: string;
  turn_count: number;
  metadata: Metadata;
  created_at: string;
  updated_at: string;
}

export interface Turn {
  input: string;
  model?: string;
  instructions?: string;
  memory?: ChatMemory;
}

const COMPLETIONS = "/api/v1/chat/completions";

export class Completions {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  async create(params: ChatParams, call?: CallOptions) {
    if (params.stream) throw new TypeError("To stream a reply, call chat.completions.stream().");
    return this.#service.call<ChatCompletion>("POST", COMPLETIONS, params, { ...call, repeatable: false });
  }

  async stream(params: ChatParams, call?: CallOptions): Promise<ChatStream> {
    const { headers, body } = await this.#service.stream(COMPLETIONS, { ...params, stream: true }, call);
    return {
      memoriesRetrieved: Number(headers.get("x-cencori-memory-retrieved")),
      writeRequestId: headers.get("x-cencori-memory-write-request"),
      [Symbol.asyncIterator]: () => readEvents(body),
    };
  }
}

/** Conversations whose transcript the service keeps. */
export class Sessions {
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  create(options: { metadata?: Metadata } = {}, call?: CallOptions) {
    return this.#service.call<Session>("POST", "/v1/sessions", options, call);
  }

  async turn(sessionId: string, turn: Turn, call?: CallOptions): Promise<AsyncIterable<StreamEvent>> {
    return readEvents(
      (await this.#service.stream(`/v1/sessions/${segment(sessionId)}/turns`, turn, call)).body,
    );
  }

  async delete(sessionId: string, call?: CallOptions): Promise<void> {
    await this.#service.call("DELETE", `/v1/sessions/${segment(sessionId)}`, {}, call);
  }
}
