// The small parts that every screen is made of.

import { fill, h, prose, styled } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

let lastId = 0;

/**
 * @param {string} label
 * @param {Attributes & { icon?: IconName, kind?: "primary" | "danger" | "quiet" }} [options]
 */
export function button(label, { icon: name, kind, ...attributes } = {}) {
  return h(
    "button",
    { type: "button", class: `button ${kind ?? ""}`, ...attributes },
    name && icon(name),
    label,
  );
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  const attributes = {
    type: "button",
    class: "button quiet square",
    "aria-label": label,
    title: label,
    onclick,
  };
  return h("button", attributes, icon(name));
}

/**
 * A control with its label and, below it, a hint.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const id = `field-${++lastId}`;
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  const help = hint ? h("p", { class: "hint", id: `${id}-hint` }, prose(hint)) : null;
  return h("div", "field", h("label", { for: id }, label), control, help);
}

/**
 * @param {Iterable<readonly [value: string, label: string]>} choices
 * @param {string | undefined} chosen
 * @param {Attributes} [attributes]
 */
export function select(choices, chosen, attributes = {}) {
  const options = [...choices].map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", attributes, options);
}

/**
 * @param {string} label
 * @param {Attributes} [attributes]
 */
export function searchBox(label, attributes = {}) {
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, ...attributes });
  return { input, element: h("div", "search", icon("search"), input) };
}

/**
 * A form that the page handles itself.
 * @param {string} className
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: className, onsubmit }, children);
}

/**
 * @param {Child} text
 * @param {"accent" | "good" | "warning" | "bad" | "plain"} [tone]
 */
export const badge = (text, tone = "plain") => h("span", `badge ${tone}`, text);

/**
 * @param {number} share From 0 to 1.
 * @param {string} label
 */
export function meter(share, label, tone = "") {
  const percent = Math.round(Math.min(share, 1) * 100);
  const attributes = { class: `meter ${tone}`, role: "meter", "aria-label": label, "aria-valuenow": percent };
  return styled(h("div", attributes), { share: `${percent}%` });
}

/**
 * @param {string} title
 * @param {Child} about
 * @param {Child[]} actions
 */
export function pageHeader(title, about, ...actions) {
  const text = h("div", {}, h("h1", { tabindex: -1 }, title), h("p", "muted", about));
  return h("header", "page-header", text, h("div", "row", actions));
}

/**
 * @param {string} title
 * @param {string | null} about
 * @param {Child[]} children
 */
export function panel(title, about, ...children) {
  const header = h("header", {}, h("h2", {}, title), about ? h("p", "muted", prose(about)) : null);
  return h("section", "card panel", header, children);
}

/**
 * @param {[label: string, href: string, isCurrent: boolean][]} links
 */
export function tabs(links) {
  const anchors = links.map(([label, href, isCurrent]) =>
    h("a", { href, "aria-current": isCurrent && "page" }, label),
  );
  return h("nav", { class: "tabs", "aria-label": "Sections" }, anchors);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {[title: string, cell: (row: Row) => Child, className?: "number" | "wide"][]} columns
 */
export function table(rows, columns) {
  const head = columns.map(([title, , className]) => h("th", { scope: "col", class: className }, title));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      columns.map(([title, cell, kind]) => h("td", { class: kind, "data-title": title }, cell(row))),
    ),
  );
  return h("div", "table", h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/**
 * Those whose value is null are left out.
 * @param {[name: string, value: Child][]} pairs
 */
export function properties(pairs) {
  const given = pairs.filter(([, value]) => value != null);
  return h(
    "dl",
    "properties",
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * Text to be taken exactly as it is, with a button that copies it.
 * @param {string} text
 * @param {string} label
 */
export function codeBlock(text, label) {
  const code = h("pre", { tabindex: 0, role: "group", "aria-label": label }, text);
  const copy = iconButton("copy", "Copy", async () => {
    // Browsers give a page its clipboard only on HTTPS and localhost.
    if (!navigator.clipboard) return getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(text);
    fill(copy, icon("check"));
    setTimeout(() => fill(copy, icon("copy")), 1500);
  });
  return h("div", "code", code, copy);
}
