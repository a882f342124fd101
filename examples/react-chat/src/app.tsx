import { useEffect, useState } from "react";
import { Reverie } from "reverie-client";
import { Chat, type UseMemoryResult, useMemory } from "reverie-client/react";

interface Session {
  userId: string;
  apiKey: string;
  baseUrl: string;
  model: string;
}

// The token lasts an hour.
const RENEW_MS = 30 * 60_000;

export function App() {
  const [session, setSession] = useState<Session | "failed">();
  useEffect(() => {
    const renew = () =>
      fetch("/api/token", { method: "POST" })
        .then((response) => response.json())
        .then(setSession, () => setSession((now) => now ?? "failed"));
    const timers = [setTimeout(renew), setInterval(renew, RENEW_MS)];
    return () => timers.forEach(clearTimeout);
  }, []);

  if (session === "failed") return <p role="alert">The server could not get a token. Its log says why.</p>;
  return session && <Assistant {...session} />;
}

function Assistant({ userId, apiKey, baseUrl, model }: Session) {
  const memory = useMemory({ userId, apiKey, baseUrl });

  function showWhatWasLearned({ writeRequestId }: { writeRequestId: string | null }) {
    if (writeRequestId)
      new Reverie({ apiKey, baseUrl }).receipts.wait(writeRequestId).then(memory.refresh, console.error);
  }

  return (
    <main>
      <h1>A chat that remembers</h1>
      <Chat
        model={model}
        apiKey={apiKey}
        baseUrl={baseUrl}
        memory={{ userId }}
        emptyState="Say something about yourself. Then reload the page and ask about it."
        onReply={showWhatWasLearned}
      />
      <Remembered {...memory} />
    </main>
  );
}

function Remembered({ memories, loading, error, forget, exportAll }: UseMemoryResult) {
  return (
    <aside>
      <header>
        <h2>What it knows</h2>
        <button type="button" onClick={exportAll}>
          Download
        </button>
      </header>
      {error && <p role="alert">{error}</p>}
      {memories.length === 0 && !error && <p className="quiet">{loading ? "Loading…" : "Nothing yet."}</p>}
      <ul>
        {memories.map(({ id, content }) => (
          <li key={id}>
            <span>{content}</span>
            <button type="button" aria-label={`Forget: ${content}`} onClick={() => forget(id)}>
              Forget
            </button>
          </li>
        ))}
      </ul>
    </aside>
  );
}
