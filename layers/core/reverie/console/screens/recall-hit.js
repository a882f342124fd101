// One hit, with the ranker's reasons in words.

import { h, stored } from "../lib/dom.js";
import { counted, day, heading, words } from "../lib/format.js";
import { badge, meter } from "../lib/widgets.js";

/** @type {Record<string, string>} */
const SIGNALS = {
  meaning: "Close in meaning",
  nearbyMeaning: "Meaning, with its neighbours",
  words: "Shares the question's words",
  nearbyWords: "Its neighbours share words",
  questionWords: "Answers a question with those words",
  speaker: "About or by someone named",
  period: "From the time asked about",
  tellsWhen: "Says when it happened",
  sameDay: "From a day with good matches",
  personal: "A personal statement",
  echo: "The assistant repeating the user",
};

/**
 * @param {import("../lib/scope.js").Scope} scope
 * @param {Hit} hit
 */
export function explainedHit(scope, hit) {
  const matched = new Set(hit.why.words);
  const text = hit.content.split(/(\s+)/).map((word) => (matched.has(word) ? marked(word) : word));
  const score =
    hit.source === "graph"
      ? badge("Graph", "accent")
      : h("div", "score", h("strong", {}, hit.score.toFixed(2)), meter(hit.score, "Score"));
  return h(
    "li",
    "hit",
    h(
      "div",
      "grow",
      h("a", { class: "content clamped", href: scope.link("timeline", { id: hit.id }) }, stored(text)),
      h(
        "div",
        "facts",
        [...reasons(hit), day(hit.occurredAt)].map((reason) => h("span", {}, reason)),
      ),
      signals(hit.why.signals),
    ),
    score,
  );
}

/** @param {string} word */
function marked(word) {
  const bare = word.replace(/[.,;:!?]{1,3}$/, "");
  return [h("mark", {}, bare), word.slice(bare.length)];
}

/** @param {Hit} hit */
function reasons({ source, kind, why }) {
  if (source === "graph") {
    return [
      `${counted(why.path.length, "hop")} from a name in the question: ${why.path.map(words).join(" → ")}`,
    ];
  }
  return [
    ...(why.similarity === null ? [] : [`Similarity ${why.similarity.toFixed(2)}`]),
    why.words.length ? `${counted(why.words.length, "word")} in common` : "By meaning alone",
    ...(kind === "message" ? ["Kept message"] : []),
  ];
}

/** @param {Record<string, number>} odds */
function signals(odds) {
  const entries = Object.entries(odds);
  if (!entries.length) return null;
  const largest = Math.max(...entries.map(([, value]) => Math.abs(value)));
  const rows = entries.map(([name, value]) => {
    const label = SIGNALS[name] ?? heading(name);
    const amount = h("span", "amount", `${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(2)}`);
    return [h("span", {}, label), meter(Math.abs(value) / largest, label, value > 0 ? "" : "bad"), amount];
  });
  return h("details", {}, h("summary", {}, "Ranking signals"), h("div", "signals", rows));
}
