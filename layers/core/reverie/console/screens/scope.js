// One scope's heading and tabs.

import { call } from "../lib/api.js";
import { fill, h, stored } from "../lib/dom.js";
import { ago, counted } from "../lib/format.js";
import { link } from "../lib/places.js";
import { avatar, kindLabel, scopeOf } from "../lib/scope.js";
import { live } from "../lib/states.js";
import { badge, form, tabs } from "../lib/widgets.js";

/** @import { Params } from "../lib/places.js" */
/** @typedef {() => Promise<{ default: (scope: import("../lib/scope.js").Scope, params: Params) => Node }>} Tab */

/** @type {[name: string, label: string, Tab][]} */
const TABS = [
  ["memories", "Memories", () => import("./memories.js")],
  ["recall", "Recall", () => import("./recall.js")],
  ["graph", "Graph", () => import("./graph.js")],
  ["suggestions", "Forget suggestions", () => import("./suggestions.js")],
  ["data", "Export & erase", () => import("./scope-data.js")],
];

/** @param {Params} params */
export default function scopePage(params) {
  const counts = h("span", "facts");
  const scope = { ...scopeOf(params), recount };
  const current = TABS.find(([name]) => name === params.tab);
  /** @type {Tab} */
  const load =
    params.tab === "timeline"
      ? () => import("./timeline.js")
      : (current?.[2] ?? (() => import("./memories.js")));

  async function recount() {
    // The tab below says so if the service is out of reach.
    /** @type {ScopeSummary | null} */
    const summary = await call("GET", "memory/scopes/summary", scope.address).catch(() => null);
    if (!summary) return;
    fill(
      counts,
      h("span", {}, counted(summary.memories, "memory", "memories")),
      h("span", {}, counted(summary.entities, "entity", "entities")),
      summary.updatedAt && h("span", {}, "changed ", ago(summary.updatedAt)),
      summary.erasing && badge("Erasing", "warning"),
    );
  }
  recount();

  const namespace = h("input", {
    "aria-label": "Namespace",
    placeholder: "All namespaces",
    value: scope.namespace,
  });
  const narrow = () => location.assign(scope.link(current?.[0], { namespace: namespace.value.trim() }));
  namespace.onchange = narrow;
  const title = h(
    "div",
    {},
    h("h1", { tabindex: -1 }, stored(scope.key)),
    h("p", "row muted", badge(kindLabel(scope.kind)), counts),
  );
  return h(
    "div",
    "page",
    h("a", { class: "back", href: link("scopes") }, "← Users & scopes"),
    h(
      "header",
      "page-header",
      h("div", "who large", avatar(scope.key), title),
      form("namespace", narrow, namespace),
    ),
    tabs(TABS.map(([name, label]) => [label, scope.link(name), name === (current?.[0] ?? "memories")])),
    live(async () => (await load()).default(scope, params)).element,
  );
}
