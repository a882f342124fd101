// A smith's working memory, edited in place.

import { call, path } from "../lib/api.js";
import { ask, attempt, toast } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { live } from "../lib/states.js";
import { button, codeBlock, form, panel } from "../lib/widgets.js";

const LONGEST = 32_768;

/**
 * Unsaved edits by smith, each with the text it began from. They outlast a visit to another screen.
 * @type {Map<string, { base: string, text: string }>}
 */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

/** @param {Smith} smith */
export function memoryDocument({ id, auto_memory: isUsed }) {
  const route = path`smiths/${id}/memory`;
  const region = live(async () => editor(id, route, (await call("GET", route)).content, region.reload));
  const about = isUsed
    ? "What this smith knows about its user. It is in every run's context, and the smith rewrites it as it learns."
    : "Memory is off for this smith, so runs neither read nor rewrite this document.";
  return panel("Working memory", about, region.element);
}

/**
 * @param {string} id
 * @param {string} route
 * @param {string} content
 * @param {() => unknown} reload
 */
function editor(id, route, content, reload) {
  let base = drafts.get(id)?.base ?? content;
  const text = h("textarea", {
    class: "document",
    "aria-label": "Working memory",
    placeholder: "Nothing yet. Write here, or let the smith learn.",
    dir: "auto",
  });
  text.value = drafts.get(id)?.text ?? content;
  const size = h("p", "hint grow");
  const save = button("Save", { type: "submit", kind: "primary" });
  const discard = button("Discard", { onclick: () => drafts.delete(id) && reload() });

  function update() {
    // A text area turns every line ending into a line feed.
    const isChanged = text.value !== base.replace(/\r\n?/g, "\n");
    if (isChanged) drafts.set(id, { base, text: text.value });
    else drafts.delete(id);
    save.disabled = discard.disabled = !isChanged;
    size.textContent = `${number([...text.value].length)} of ${number(LONGEST)} characters${isChanged ? " · not saved" : ""}`;
  }

  async function store() {
    const sent = text.value;
    base = (await call("PUT", route, { content: sent })).content;
    // What comes back has been redacted. Whatever was typed meanwhile stays.
    if (text.value === sent) text.value = base;
    update();
    toast(base === sent ? "Memory saved" : "Memory saved, with some text redacted or removed");
  }

  const { run, problem } = attempt(save, async () => {
    const latest = (await call("GET", route)).content;
    if (latest === base) return store();
    ask({
      title: "The document changed while you were editing",
      body: [
        h("p", "muted", "Saving replaces this newer text with yours."),
        codeBlock(latest, "The newer text"),
      ],
      action: "Replace it",
      isDangerous: true,
      act: store,
    });
  });

  text.oninput = update;
  text.onkeydown = (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "Enter") save.click();
  };
  update();
  return form("stack", run, text, problem, h("div", "row", size, discard, save));
}
