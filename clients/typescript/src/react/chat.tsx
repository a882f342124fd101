"use client";

import { type KeyboardEvent, type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
import { STYLES } from "./styles.js";
import { type ConversationOptions, useConversation } from "./use-conversation.js";

export type { Message } from "./use-conversation.js";

export interface ChatProps extends ConversationOptions {
  placeholder?: string;
  emptyState?: ReactNode;
  className?: string;
  hideMemoryIndicator?: boolean;
}

export function Chat(props: ChatProps): ReactElement {
  // Another user's or scope's memory gets a new transcript. With no `userId`, the token says who it is.
  const { scope, userId = props.apiKey, sessionId, workspaceId, orgId } = props.memory ?? {};
  return <Conversation key={JSON.stringify([scope, userId, sessionId, workspaceId, orgId])} {...props} />;
}

function Conversation(props: ChatProps) {
  const { placeholder = "Send a message", emptyState, className, hideMemoryIndicator } = props;
  const { messages, isBusy, error, send, retry, stop } = useConversation(props);
  const [draft, setDraft] = useState("");
  const log = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);

  useEffect(() => {
    if (isFollowing.current) log.current?.scrollTo?.({ top: log.current.scrollHeight });
  });

  function submit(event: { preventDefault(): void }) {
    event.preventDefault();
    if (isBusy || !draft.trim()) return;
    isFollowing.current = true;
    send(draft.trim());
    setDraft("");
  }

  function submitOnEnter(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
  }

  return (
    <div className={className ? `reverie-chat ${className}` : "reverie-chat"}>
      <style>{STYLES}</style>
      <div
        ref={log}
        className="reverie-log"
        role="log"
        aria-label="Conversation"
        aria-busy={isBusy}
        onScroll={({ currentTarget: box }) => {
          isFollowing.current = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
        }}
      >
        {messages.length === 0 && <div className="reverie-empty">{emptyState ?? "Say hello to begin."}</div>}
        {messages.map(({ role, content, recalled }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a transcript changes only at its end.
          <div key={place} className={`reverie-message reverie-${role}`}>
            <p dir="auto">{content}</p>
            {!!recalled && !hideMemoryIndicator && (
              <small className="reverie-recalled">
                recalled {recalled} {recalled === 1 ? "memory" : "memories"}
              </small>
            )}
          </div>
        ))}
        {isBusy && messages.at(-1)?.role === "user" && <small className="reverie-waiting">Thinking…</small>}
        {error && (
          <div className="reverie-error" role="alert">
            <span>{error}</span>
            <button type="button" onClick={retry}>
              Retry
            </button>
          </div>
        )}
      </div>
      <form className="reverie-composer" onSubmit={submit}>
        <textarea
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder={placeholder}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={submitOnEnter}
        />
        {isBusy ? (
          <button key="stop" type="button" onClick={stop}>
            Stop
          </button>
        ) : (
          <button key="send" type="submit" disabled={!draft.trim()}>
            Send
          </button>
        )}
      </form>
    </div>
  );
}
