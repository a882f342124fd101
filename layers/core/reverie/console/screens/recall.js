// The playground: what a model would be given for a question, and why.

import { asCurl, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, fromField, number, toField } from "../lib/format.js";
import { notePlace } from "../lib/places.js";
import { empty, live } from "../lib/states.js";
import { button, codeBlock, field, form, panel, searchBox, select } from "../lib/widgets.js";
import { explainedHit } from "./recall-hit.js";

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {import("../lib/places.js").Params} params
 */
export default function recall(scope, params) {
  const question = searchBox("Ask as your user would", { value: params.query, required: true });
  const topK = h("input", { type: "number", min: 1, max: 100, placeholder: 5 });
  const threshold = h("input", { type: "number", min: 0, max: 1, step: "any", placeholder: "Default" });
  const maxTokens = h("input", { type: "number", min: 1, placeholder: "None" });
  const asOf = h("input", { type: "datetime-local", value: params.asOf && toField(params.asOf) });
  const mode = select(Object.entries({ inject: "Full text", index: "Index" }), "inject");
  const graph = select(Object.entries({ on: "Follow", off: "Ignore" }), "on");

  function request() {
    const numberIn = (/** @type {HTMLInputElement} */ input) =>
      input.value ? input.valueAsNumber : undefined;
    return {
      ...scope.address,
      query: question.input.value.trim(),
      topK: numberIn(topK),
      threshold: numberIn(threshold),
      maxTokens: numberIn(maxTokens),
      // The field drops seconds, which may be all that parts two versions.
      asOf: asOf.value === asOf.defaultValue ? params.asOf : fromField(asOf.value),
      mode: mode.value === "inject" ? undefined : mode.value,
      graph: graph.value === "on" ? undefined : false,
    };
  }

  function run() {
    const { query, asOf } = request();
    notePlace({ query, asOf });
    results.reload();
  }

  function showNearMisses() {
    threshold.value = "0";
    run();
  }

  const results = live(async () => {
    const asked = request();
    if (!asked.query) {
      const help = "You will see the exact block that a model is given, and why each memory is in it.";
      return h(
        "div",
        "card",
        empty("spark", "Try a question", `${help} It counts as a search but strengthens no memory.`),
      );
    }
    /** @type {Explanation} */
    const reply = await call("POST", "memory/recall/explain", asked);
    if (reply.count) return answer(scope, reply, asked);
    const help = `No memory scores ${reply.threshold} or more within these limits, so the prompt would be left as it is.`;
    const nearMisses = reply.threshold > 0 && button("Show what fell short", { onclick: showNearMisses });
    return h("div", "card", empty("search", "Nothing is recalled", help, nearMisses));
  });

  const controls = form(
    "card panel",
    run,
    h(
      "div",
      "toolbar",
      question.element,
      button("Recall", { type: "submit", kind: "primary", icon: "spark" }),
    ),
    h(
      "div",
      "options",
      field("Most hits", topK),
      field("Lowest score", threshold),
      field("Token budget", maxTokens),
      field("Block", mode),
      field("Graph", graph),
      field("As of", asOf),
    ),
  );
  return h("div", "stack", controls, results.element);
}

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {Explanation} reply
 * @param {object} asked
 */
function answer(scope, reply, asked) {
  const summary = h(
    "p",
    { class: "muted", role: "status" },
    `${counted(reply.count, "hit")} in ${Math.ceil(reply.latencyMs)} ms`,
  );
  const hits = h(
    "section",
    "card",
    h("header", "card-header spread", h("h2", {}, "Why each hit came"), summary),
    h(
      "ol",
      { class: "rows", "aria-label": "Hits" },
      reply.results.map((hit) => explainedHit(scope, hit)),
    ),
  );
  const block = panel(
    "What the model is given",
    `One system message of about ${number(reply.tokens)} tokens.`,
    codeBlock(reply.context, "Memory block"),
    h(
      "details",
      {},
      h("summary", {}, "The same call from a terminal"),
      codeBlock(asCurl("memory/recall", asked), "Command"),
    ),
  );
  return h("div", "columns halves", hits, block);
}
