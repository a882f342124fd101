/** Server-sent events, as the service writes them: one line of data to an event. */

import { StreamError } from "./errors.js";
import { parsed } from "./service.js";

/** One event of a run or a turn. `delta` is its text, if it has any. */
export interface StreamEvent {
  name: string;
  delta: string;
  raw: Record<string, unknown>;
}

/** Throws if the stream reports a failure, or ends without its last event. */
export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<StreamEvent> {
  const decoder = new TextDecoder();
  let [partial, name, hasEnded] = ["", "", false];
  for await (const bytes of body) {
    const lines = (partial + decoder.decode(bytes, { stream: true })).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      if (!line.startsWith("data:")) continue;
      const data = line.slice(5).trim();
      hasEnded = data === "[DONE]" || name.endsWith(".completed");
      if (data !== "[DONE]") yield event(name, parsed(data));
      name = "";
    }
  }
  if (!hasEnded) throw new StreamError("The stream ended before the reply was complete.");
}

type Payload = {
  delta?: string;
  choices?: { delta?: { content?: string | null } }[];
  error?: string | { message?: string } | null;
};

function event(name: string, raw: Payload): StreamEvent {
  if (raw.error || name.endsWith(".failed")) {
    throw new StreamError(
      (typeof raw.error === "string" ? raw.error : raw.error?.message) || "The reply failed.",
    );
  }
  return { name, delta: raw.delta ?? raw.choices?.[0]?.delta?.content ?? "", raw };
}
