import { useEffect, useRef, useState } from "react";
import type { ChatMemory } from "../chat.js";
import { asError, type Connection, connect } from "./connection.js";

export interface Message {
  role: "user" | "assistant";
  content: string;
}

export interface ConversationOptions extends Connection {
  model: string;
  /** Turns memory on. With a user token, `{}` is enough. */
  memory?: ChatMemory;
  system?: string;
  initialMessages?: Message[];
  temperature?: number;
  maxTokens?: number;
  /** True by default. */
  stream?: boolean;
  onMemoryRetrieved?(count: number): void;
  /** Called when a reply is complete. `receipts.wait(writeRequestId)` ends once the exchange is remembered. */
  onReply?(reply: { content: string; writeRequestId: string | null }): void;
  onError?(error: Error): void;
}

interface Shown extends Message {
  recalled?: number;
}

export function useConversation(options: ConversationOptions) {
  const [messages, setMessages] = useState<Shown[]>(options.initialMessages ?? []);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const inFlight = useRef<AbortController>(null);
  useEffect(() => () => inFlight.current?.abort(), []);

  async function answer(transcript: Shown[]): Promise<void> {
    inFlight.current = new AbortController();
    const { signal } = inFlight.current;
    setMessages(transcript);
    setBusy(true);
    setError(null);
    try {
      const { recalled, writeRequestId, parts } = await ask(options, transcript, signal);
      if (options.memory) options.onMemoryRetrieved?.(recalled);
      let content = "";
      for await (const { delta } of parts) {
        content += delta;
        if (delta) setMessages([...transcript, { role: "assistant", content, recalled }]);
      }
      options.onReply?.({ content, writeRequestId });
    } catch (thrown) {
      if (signal.aborted) return;
      setError(asError(thrown).message);
      options.onError?.(asError(thrown));
    } finally {
      setBusy(false);
    }
  }

  return {
    messages,
    isBusy,
    error,
    send: (content: string) => answer([...messages, { role: "user", content }]),
    retry: () => answer(messages.slice(0, messages.findLastIndex(({ role }) => role === "user") + 1)),
    stop: () => inFlight.current?.abort(),
  };
}

async function ask(options: ConversationOptions, transcript: Message[], signal: AbortSignal) {
  const { model, memory, system, temperature, maxTokens, stream = true } = options;
  const messages = [
    ...(system ? [{ role: "system" as const, content: system }] : []),
    ...transcript.map(({ role, content }) => ({ role, content })),
  ];
  const params = { model, messages, memory, temperature, max_tokens: maxTokens };
  const { completions } = connect(options).chat;
  if (stream) {
    const parts = await completions.stream(params, { signal });
    return { recalled: parts.memoriesRetrieved, writeRequestId: parts.writeRequestId, parts };
  }
  const reply = await completions.create(params, { signal });
  return {
    recalled: reply.memory?.retrieved.length ?? 0,
    writeRequestId: reply.memory?.write_request_id ?? null,
    parts: [{ delta: reply.choices[0]?.message.content ?? "" }],
  };
}
