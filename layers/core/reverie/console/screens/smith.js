// One smith's heading and tabs.

import { call, path } from "../lib/api.js";
import { h, stored } from "../lib/dom.js";
import { ago, moment } from "../lib/format.js";
import { link } from "../lib/places.js";
import { avatar } from "../lib/scope.js";
import { empty, paged } from "../lib/states.js";
import { badge, panel, properties, table, tabs } from "../lib/widgets.js";
import { exporter } from "./job-parts.js";
import { memoryDocument } from "./smith-memory.js";
import { nameOf, smithPage } from "./smiths.js";

/** @param {import("../lib/places.js").Params} params */
export default async function smithScreen({ id = "", tab }) {
  /** @type {Smith} */
  const smith = await call("GET", path`smiths/${id}`);
  const title = h("div", {}, h("h1", { tabindex: -1 }, stored(nameOf(smith))), h("code", "muted", smith.id));
  const isLog = tab === "observations";
  return h(
    "div",
    "page",
    h("a", { class: "back", href: link("smiths") }, "← Smiths"),
    h("header", "page-header", h("div", "who large", avatar(nameOf(smith)), title)),
    tabs([
      ["Memory", link("smiths/open", { id }), !isLog],
      ["Observations", link("smiths/open", { id, tab: "observations" }), isLog],
    ]),
    isLog ? observations(id) : h("div", "columns", memoryDocument(smith), details(smith)),
  );
}

/** @param {Smith} smith */
function details(smith) {
  const state = (/** @type {boolean} */ isOn) => (isOn ? badge("On", "good") : badge("Off"));
  return panel(
    "Details",
    null,
    properties([
      ["External id", smith.external_id && stored(smith.external_id)],
      ["Model", smith.model ?? "The default"],
      ["Memory", state(smith.auto_memory)],
      ["Consolidation", state(smith.memory_consolidation)],
      ["Recalls from", smith.recall_scope === "thread" ? "The same thread" : "All its threads"],
      ["Created", moment(smith.created_at)],
    ]),
    exporter("Export this smith", path`smiths/${smith.id}/exports`, {}),
  );
}

/** @param {string} id */
function observations(id) {
  return paged(
    (cursor) => smithPage(path`smiths/${id}/memory/observations`, { cursor }),
    (/** @type {Observation[]} */ rows) =>
      table(rows, [
        ["Observation", (row) => h("p", "content", stored(row.content)), "wide"],
        ["Thread", (row) => h("code", "short", stored(row.thread_id))],
        ["Noted", (row) => ago(row.created_at), "number"],
      ]),
    () =>
      empty(
        "note",
        "No observations",
        "With `memory_consolidation` on, long threads are condensed into notes here.",
      ),
  ).element;
}
