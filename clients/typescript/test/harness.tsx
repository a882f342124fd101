// A page for the browser tests. They set its props with `show`, and reach the hook as `memory`.

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Chat, type ChatProps, type UseMemoryOptions, useMemory } from "reverie-client/react";

const events: unknown[] = [];

function Harness({ chat, hook }: { chat?: ChatProps; hook?: UseMemoryOptions }) {
  return (
    <StrictMode>
      {chat && (
        <Chat
          {...chat}
          onMemoryRetrieved={(count) => events.push(count)}
          onError={(error) => events.push(error.name)}
        />
      )}
      {hook && <Hooked {...hook} />}
    </StrictMode>
  );
}

function Hooked(options: UseMemoryOptions) {
  const memory = useMemory(options);
  Object.assign(window, { memory });
  const contents = memory.memories.map(({ content }) => content);
  return <output>{memory.loading ? "Loading" : `[${contents.join(", ")}] ${memory.error ?? ""}`}</output>;
}

const root = createRoot(document.body.appendChild(document.createElement("div")));
Object.assign(window, { events, show: (props: object) => root.render(<Harness {...props} />) });
