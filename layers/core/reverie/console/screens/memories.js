import { call } from "../lib/api.js";
import { h, stored } from "../lib/dom.js";
import { ago, counted, day } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { notePlace } from "../lib/places.js";
import { empty, paged } from "../lib/states.js";
import { badge, button, form, iconButton, searchBox, select } from "../lib/widgets.js";
import { addMemory, forgetMemory } from "./memory-actions.js";

const KINDS = Object.entries({ all: "Facts and messages", fact: "Facts", message: "Kept messages" });

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {import("../lib/places.js").Params} params
 */
export default function memories(scope, params) {
  let query = params.query ?? "";
  const apply = () => {
    query = search.input.value.trim();
    notePlace({ query, kind: kind.value });
    list.restart();
  };
  // A search is counted, so it runs on Enter and not on each key.
  const search = searchBox("Search by meaning or words", {
    value: query,
    oninput: () => !search.input.value && apply(),
  });
  const kind = select(KINDS, params.kind, { "aria-label": "Kind of memory", onchange: apply });
  const addButton = () =>
    button("Add memory", { icon: "plus", kind: "primary", onclick: () => addMemory(scope, showNewest) });

  function showNewest() {
    search.input.value = "";
    apply();
  }

  /**
   * @param {string | null} cursor
   * @returns {Promise<{ data: (Memory | Hit)[], nextCursor: string | null }>}
   */
  async function fetchPage(cursor) {
    if (!query) {
      const page = await call("GET", "memory/list", {
        ...scope.address,
        kind: kind.value,
        cursor,
        limit: 25,
      });
      return { data: page.memories, nextCursor: page.nextCursor };
    }
    // Looking a memory up here must not make it seem used.
    /** @type {Explanation} */
    const { results } = await call("POST", "memory/recall/explain", {
      ...scope.address,
      query,
      topK: 100,
      graph: false,
    });
    return { data: results.filter((hit) => [hit.kind, "all"].includes(kind.value)), nextCursor: null };
  }

  /**
   * @param {Memory | Hit} memory
   * @returns {Node}
   */
  function row(memory) {
    const href = scope.link("timeline", { id: memory.id });
    return h(
      "li",
      "memory",
      h(
        "div",
        "grow",
        h("a", { class: "content clamped", href }, stored(memory.content)),
        h("div", "facts", factsOf(memory)),
      ),
      h(
        "a",
        { class: "button quiet square", href, title: "Timeline", "aria-label": "Timeline", tabindex: -1 },
        icon("clock"),
      ),
      iconButton("trash", "Forget", () => forgetMemory(scope, memory, list.reload)),
    );
  }

  const list = paged(
    fetchPage,
    (page) => h("ul", { class: "rows", "aria-label": "Memories" }, page.map(row)),
    () =>
      query
        ? empty("search", "Nothing matches", "No current memory is close to that in meaning or in words.")
        : empty(
            "note",
            "No memories here",
            "Facts that your application remembers will appear here, newest first.",
          ),
  );
  return h("div", "stack", form("toolbar", apply, search.element, kind, addButton()), list.element);
}

/** @param {Memory | Hit} memory */
function factsOf(memory) {
  const notes = [
    "score" in memory && `Score ${memory.score.toFixed(2)}`,
    day(memory.occurredAt),
    memory.kind === "fact" && `Importance ${+memory.importance.toFixed(2)}`,
    "accessCount" in memory && memory.accessCount > 0 && `Recalled ${counted(memory.accessCount, "time")}`,
    memory.author && ["By ", stored(memory.author)],
    "expiresAt" in memory && memory.expiresAt && ["Expires ", ago(memory.expiresAt)],
  ];
  return [
    notes.filter(Boolean).map((note) => h("span", {}, note)),
    memory.kind === "message" && badge("Message"),
    memory.namespace && badge(stored(memory.namespace), "accent"),
  ];
}
