// A fact's versions, and which of them held at a chosen moment.

import { call, path } from "../lib/api.js";
import { fill, h, stored, styled } from "../lib/dom.js";
import { ago, counted, DAY_MS, day, moment, toField } from "../lib/format.js";
import { live } from "../lib/states.js";
import { badge, button, codeBlock, field, panel, properties } from "../lib/widgets.js";
import { forgetMemory } from "./memory-actions.js";

/** @import { Scope } from "../lib/scope.js" */

const SLIDER_STEPS = 200;

/**
 * @param {Scope} scope
 * @param {import("../lib/places.js").Params} params
 */
export default function timeline(scope, { id = "" }) {
  return live(async () => {
    /** @type {[Memory, { versions: Version[] }]} */
    const [memory, { versions }] = await Promise.all([
      call("GET", path`memory/${id}`),
      call("GET", path`memory/${id}/history`),
    ]);
    return h("div", "columns", history(scope, versions), details(scope, memory));
  }).element;
}

/**
 * @param {Scope} scope
 * @param {Version[]} versions
 */
function history(scope, versions) {
  const spans = versions.map((version) => ({
    version,
    from: Date.parse(version.occurredAt),
    until: version.validTo ? Date.parse(version.validTo) : Infinity,
    bar: h("div", "span"),
    entry: entryOf(version),
  }));
  const first = Math.min(...spans.map(({ from }) => from));
  // The service's clock may be a little ahead of this one.
  const now = Math.max(Date.now(), ...versions.map((version) => Date.parse(version.createdAt)));
  const end = Math.max(now, ...spans.map(({ from }) => from));
  const start = first - ((end - first) / 12 || DAY_MS);
  const shareOf = (/** @type {number} */ instant) => (Math.min(instant, end) - start) / (end - start);
  for (const { bar, from, until } of spans) styled(bar, { from: shareOf(from), until: shareOf(until) });

  const answer = h("div", { class: "answer", role: "status" });
  const recallThen = h("a", "button", "Recall as of then");
  const slider = h("input", { type: "range", min: 0, max: SLIDER_STEPS, "aria-label": "Move through time" });
  const exact = h("input", { type: "datetime-local" });
  slider.oninput = () => moveTo(start + ((end - start) * slider.valueAsNumber) / SLIDER_STEPS);
  exact.oninput = () => exact.value && moveTo(Date.parse(exact.value));

  /** @param {number} instant */
  function moveTo(instant) {
    const held = spans.filter(({ from, until }) => from <= instant && instant < until);
    for (const span of spans)
      for (const part of [span.bar, span.entry]) part.classList.toggle("held", held.includes(span));
    const known = held.map(({ version }) => h("p", "clamped", stored(version.content)));
    fill(
      answer,
      h("p", "hint", `As of ${moment(instant)}`),
      known.length ? known : h("p", "muted", "No version held at that time."),
    );
    slider.valueAsNumber = shareOf(instant) * SLIDER_STEPS;
    slider.ariaValueText = moment(instant);
    if (document.activeElement !== exact) exact.value = toField(instant);
    recallThen.href = scope.link("recall", { asOf: new Date(instant).toISOString() });
  }
  moveTo(now);

  return panel(
    "Timeline",
    `${counted(versions.length, "version")}. A newer fact closes the one before it, which stays for questions about the past.`,
    answer,
    h(
      "div",
      "track",
      h(
        "div",
        "spans",
        spans.map(({ bar }) => bar),
      ),
      slider,
    ),
    h("div", "spread hint", h("span", {}, day(start)), h("span", {}, end === now ? "Now" : day(end))),
    h("div", "spread bottom", field("As of", exact), recallThen),
    h("ol", { class: "versions", "aria-label": "Versions" }, spans.map(({ entry }) => entry).reverse()),
  );
}

/** @param {Version} version */
function entryOf({ content, occurredAt, validTo, createdAt }) {
  return h(
    "li",
    {},
    h("p", "content", stored(content)),
    h(
      "div",
      "facts",
      h("span", {}, validTo ? `${day(occurredAt)} to ${day(validTo)}` : `Since ${day(occurredAt)}`),
      h("span", {}, "Learned ", ago(createdAt)),
      validTo ? badge("Superseded") : badge("Current", "good"),
    ),
  );
}

/**
 * @param {Scope} scope
 * @param {Memory} memory
 */
function details(scope, memory) {
  const hasMetadata = Object.keys(memory.metadata).length > 0;
  const forget = () => forgetMemory(scope, memory, () => location.assign(scope.link()));
  return panel(
    "Details",
    null,
    properties([
      ["Id", h("code", {}, memory.id)],
      ["Kind", memory.kind === "fact" ? "Fact" : "Kept message"],
      ["Importance", +memory.importance.toFixed(2)],
      ["Namespace", memory.namespace && stored(memory.namespace)],
      ["Author", memory.author && stored(memory.author)],
      ["Key", memory.key && stored(memory.key)],
      [
        "Recalled",
        memory.lastAccessedAt
          ? [counted(memory.accessCount, "time"), ", last ", ago(memory.lastAccessedAt)]
          : "Never",
      ],
      ["Stored", moment(memory.createdAt)],
      ["Expires", memory.expiresAt ? moment(memory.expiresAt) : "Never"],
    ]),
    hasMetadata && codeBlock(JSON.stringify(memory.metadata, null, 2), "Metadata"),
    h("div", {}, button("Forget", { icon: "trash", onclick: forget })),
  );
}
