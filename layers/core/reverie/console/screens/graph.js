import { call } from "../lib/api.js";
import { fill, h, stored } from "../lib/dom.js";
import { counted, heading, words } from "../lib/format.js";
import { notePlace } from "../lib/places.js";
import { empty, live } from "../lib/states.js";
import { button, form, searchBox } from "../lib/widgets.js";
import { drawGraph } from "./graph-drawing.js";

/** @import { Scope } from "../lib/scope.js" */

/**
 * @param {Scope} scope
 * @param {import("../lib/places.js").Params} params
 */
export default function graph(scope, params) {
  const apply = () => {
    notePlace({ around: search.input.value.trim() });
    region.reload();
  };
  const search = searchBox("Centre on a name", {
    value: params.around,
    oninput: () => !search.input.value && apply(),
  });
  const centreOn = (/** @type {string} */ name) => {
    search.input.value = name;
    apply();
  };
  const region = live(async () => {
    const around = search.input.value.trim();
    /** @type {GraphMap} */
    const map = await call("GET", "memory/graph/map", { ...scope.address, around });
    if (map.nodes.length) return explorer(scope, map, centreOn);
    const state = around
      ? empty("search", "Nothing goes by that name", "Names and aliases match whole, in any case.")
      : empty(
          "graph",
          "No entities yet",
          "People, places and organizations appear here when memories name them.",
        );
    return h("div", "card", state);
  });
  return h("div", "stack", form("toolbar", apply, search.element), region.element);
}

/**
 * @param {Scope} scope
 * @param {GraphMap} map
 * @param {(name: string) => void} centreOn
 */
function explorer(scope, map, centreOn) {
  const side = h("section", { class: "card panel", "aria-label": "Entity", "aria-live": "polite" });
  const drawing = drawGraph(map, choose);
  const names = new Map(map.nodes.map((node) => [node.id, node.name]));

  /** @param {GraphNode} node */
  function choose(node) {
    drawing.highlight(node.id);
    const edges = map.edges.filter((edge) => edge.sourceId === node.id || edge.targetId === node.id);
    const facts = map.facts.filter((fact) => fact.entityIds.includes(node.id));
    const relation = (/** @type {GraphEdge} */ edge) =>
      h(
        "li",
        {},
        stored(names.get(edge.sourceId)),
        h("span", "muted", ` ${words(edge.relation)} `),
        stored(names.get(edge.targetId)),
      );
    const source = (/** @type {GraphMap["facts"][number]} */ fact) =>
      h("li", {}, h("a", { href: scope.link("timeline", { id: fact.id }) }, stored(fact.summary)));
    fill(
      side,
      h("header", {}, h("h2", {}, stored(node.name)), h("p", "muted", typeLabel(node.type))),
      section(
        "Also called",
        node.aliases.map((alias) => h("li", {}, stored(alias))),
      ),
      section("Relations", edges.map(relation)),
      section("Memories", facts.map(source)),
      h("div", {}, button("Centre on this", { icon: "graph", onclick: () => centreOn(node.name) })),
    );
  }

  const size = `${counted(map.nodes.length, "entity", "entities")} and ${counted(map.edges.length, "relation")}`;
  fill(
    side,
    h(
      "header",
      {},
      h("h2", {}, size),
      h(
        "p",
        "muted",
        "From current facts. Choose an entity to see its relations and the memories behind them.",
      ),
    ),
    map.truncated && h("p", "muted", "There are more than fit here. Centre on a name to see the rest."),
  );
  const types = [...new Set(map.nodes.map((node) => node.type))].sort();
  const legend = h("footer", "legend", types.map(typeLabel));
  return h("div", "columns", h("div", "card", drawing.element, legend), side);
}

/** @param {string} type */
function typeLabel(type) {
  return h(
    "span",
    { class: "type", "data-type": type },
    { org: "Organization", entity: "Other" }[type] ?? heading(type),
  );
}

/**
 * @param {string} title
 * @param {Node[]} items
 */
function section(title, items) {
  return items.length > 0 && h("div", {}, h("h3", {}, title), h("ul", "plain", items));
}
