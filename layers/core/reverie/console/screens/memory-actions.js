// Adding a memory and forgetting one.

import { call, path } from "../lib/api.js";
import { ask, toast } from "../lib/dialogs.js";
import { h, stored } from "../lib/dom.js";
import { counted, fromField } from "../lib/format.js";
import { field, select } from "../lib/widgets.js";

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {() => unknown} afterwards
 */
export function addMemory(scope, afterwards) {
  const text = h("textarea", { required: true, rows: 4, maxlength: 10_240, dir: "auto" });
  const importance = h("input", { type: "number", min: 0, max: 1, step: "any", value: 0.5, required: true });
  const since = h("input", { type: "datetime-local" });
  const ways = Object.entries({
    write: "Store it as one fact",
    remember: "Extract facts from it, as from a chat",
  });
  const way = select(ways, "write", { onchange: () => (importance.disabled = way.value !== "write") });

  async function act() {
    const shared = { ...scope.address, occurredAt: fromField(since.value) };
    if (way.value === "write") {
      await call("POST", "memory/write", {
        ...shared,
        content: text.value,
        importance: importance.valueAsNumber,
      });
      toast("Memory added");
    } else {
      const { extracted, count } = await call("POST", "memory/remember", { ...shared, user: text.value });
      if (!extracted)
        throw new Error("No lasting fact was found in that text. You can store it as one fact instead.");
      toast(`Remembered ${counted(count, "new fact")}`);
    }
    scope.recount();
    afterwards();
  }

  ask({
    title: "Add a memory",
    body: [
      field(
        "Text",
        text,
        "Values that the project redacts, such as card numbers, are replaced before storing.",
      ),
      field("How", way),
      h(
        "div",
        "pair",
        field("Importance", importance, "From 0 to 1."),
        field("True since", since, "Empty means now."),
      ),
    ],
    action: "Add",
    act,
  });
}

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {{ id: string, content: string }} memory
 * @param {() => unknown} afterwards
 */
export function forgetMemory(scope, memory, afterwards) {
  ask({
    title: "Forget this memory?",
    body: [
      h("blockquote", "clamped", stored(memory.content)),
      h(
        "p",
        "muted",
        "Its earlier versions and the kept messages it came from go too. This cannot be undone.",
      ),
    ],
    action: "Forget",
    isDangerous: true,
    async act() {
      await call("DELETE", path`memory/${memory.id}`);
      toast("Memory forgotten");
      scope.recount();
      afterwards();
    },
  });
}
