// The graph as a picture that can be moved, zoomed and walked with the keyboard.

import { h, svg } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { iconButton } from "../lib/widgets.js";
import { boundsOf, layOut } from "./graph-layout.js";

const EDGE = { x: 165, y: 135 };
const SMALLEST_VIEW = { width: 720, height: 480 };
const LONGEST_LABEL = 24;

/** @typedef {{ node: GraphNode, x: number, y: number, radius: number }} Placed */

/**
 * @param {GraphMap} map
 * @param {(node: GraphNode) => void} choose
 */
export function drawGraph({ nodes, edges }, choose) {
  const placeOf = (/** @type {string} */ id) => nodes.findIndex((node) => node.id === id);
  const points = layOut(
    nodes.length,
    edges.map((edge) => [placeOf(edge.sourceId), placeOf(edge.targetId)]),
  );
  const placed = nodes.map((node, place) => {
    const degree = edges.filter((edge) => edge.sourceId === node.id || edge.targetId === node.id).length;
    const { x = 0, y = 0 } = points[place] ?? {};
    return { node, x: x * EDGE.x, y: y * EDGE.y, radius: Math.min(9 + 3 * Math.sqrt(degree), 20) };
  });
  const lines = placed.flatMap((from) =>
    placed.flatMap((to) => {
      const between = edges.filter((edge) => edge.sourceId === from.node.id && edge.targetId === to.node.id);
      const isMutual = edges.some((edge) => edge.sourceId === to.node.id && edge.targetId === from.node.id);
      if (!between.length || from === to) return [];
      const label = between.map((edge) => words(edge.relation)).join(", ");
      return { ends: [from.node.id, to.node.id], element: line(from, to, label, isMutual) };
    }),
  );
  const dots = placed.map((each) => {
    const others = placed.filter(
      (other) =>
        other !== each &&
        lines.some(({ ends }) => ends.includes(each.node.id) && ends.includes(other.node.id)),
    );
    const downward = others.reduce((sum, other) => sum + other.y - each.y, 0);
    return { id: each.node.id, element: dot(each, downward > 0, choose) };
  });
  const arrow = svg(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0L8 4L0 8z" }),
  );
  const picture = svg(
    "svg",
    { role: "group", "aria-label": "Entity graph" },
    arrow,
    [...lines, ...dots].map((each) => each.element),
  );

  /** @param {string} id */
  function highlight(id) {
    const near = new Set([id, ...lines.flatMap(({ ends }) => (ends.includes(id) ? ends : []))]);
    for (const { ends, element } of lines) element.classList.toggle("faded", !ends.includes(id));
    for (const each of dots) {
      each.element.classList.toggle("faded", !near.has(each.id));
      each.element.ariaPressed = String(each.id === id);
    }
  }

  return { element: h("div", "graph", picture, viewControls(picture, placed)), highlight };
}

/**
 * @param {Placed} placed
 * @param {boolean} isLabelledAbove The name goes on the side that its edges leave free.
 * @param {(node: GraphNode) => void} choose
 */
function dot({ node, x, y, radius }, isLabelledAbove, choose) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(node);
  };
  return svg(
    "g",
    {
      class: "node",
      "data-type": node.type,
      transform: `translate(${x} ${y})`,
      role: "button",
      tabindex: 0,
      "aria-label": node.name,
      onclick: () => choose(node),
      onkeydown,
    },
    svg("circle", { class: "halo", r: radius + 5 }),
    svg("circle", { r: radius }),
    svg("text", { y: isLabelledAbove ? -radius - 10 : radius + 20 }, shortened(node.name)),
  );
}

/**
 * @param {Placed} from
 * @param {Placed} to
 * @param {string} label
 * @param {boolean} isMutual Then it steps aside, to leave room for the edge that runs the other way.
 */
function line(from, to, label, isMutual) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const upright = Math.abs(degrees) > 90 ? "rotate(180)" : "";
  return svg(
    "g",
    {
      class: "edge",
      transform: `translate(${from.x} ${from.y}) rotate(${degrees}) translate(0 ${isMutual ? 7 : 0})`,
    },
    svg("line", { x1: from.radius + 5, x2: length - to.radius - 6, "marker-end": "url(#arrow)" }),
    svg("text", { transform: `translate(${length / 2} 0) ${upright}` }, shortened(label)),
  );
}

/**
 * @param {SVGSVGElement} picture
 * @param {Placed[]} placed
 */
function viewControls(picture, placed) {
  const bounds = boundsOf(placed);
  const width = Math.max(bounds.width + 170, SMALLEST_VIEW.width);
  const height = Math.max(bounds.height + 110, SMALLEST_VIEW.height);
  const whole = { x: bounds.left + bounds.width / 2, y: bounds.top + bounds.height / 2 + 8, zoom: 1 };
  let view = whole;

  /** @param {typeof whole} next */
  function look({ x, y, zoom }) {
    view = { x, y, zoom: Math.min(Math.max(zoom, 0.5), 8) };
    const [across, down] = [width / view.zoom, height / view.zoom];
    picture.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
  }
  look(whole);

  picture.onpointermove = (event) => {
    const scale = picture.getScreenCTM()?.a ?? 1;
    if (event.buttons === 1)
      look({ ...view, x: view.x - event.movementX / scale, y: view.y - event.movementY / scale });
  };
  return h(
    "div",
    "zoom",
    iconButton("plus", "Zoom in", () => look({ ...view, zoom: view.zoom * 1.4 })),
    iconButton("minus", "Zoom out", () => look({ ...view, zoom: view.zoom / 1.4 })),
    iconButton("fit", "Show everything", () => look(whole)),
  );
}

/** @param {string} text */
function shortened(text) {
  const letters = [...text];
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : text;
}
