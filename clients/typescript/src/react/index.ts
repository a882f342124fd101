export { Chat, type ChatProps, type Message } from "./chat.js";
export { type UseMemoryOptions, type UseMemoryResult, useMemory } from "./use-memory.js";
