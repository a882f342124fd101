export type { Job, Receipt, WaitOptions } from "./background.js";
export type {
  ChatCompletion,
  ChatMemory,
  ChatMessage,
  ChatParams,
  ChatStream,
  Session,
  ToolCall,
  Turn,
} from "./chat.js";
export { MEMORY_FETCH_TOOL } from "./chat.js";
export { Reverie } from "./client.js";
export * from "./errors.js";
export type { StreamEvent } from "./events.js";
export type * from "./memory-types.js";
export type { CallOptions, ClientOptions } from "./service.js";
export type * from "./smith-types.js";
