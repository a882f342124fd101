// The sidebar and main area that the console and the reference share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { iconButton } from "./widgets.js";

/** @import { Child } from "./dom.js" */

export const brand = () =>
  h("div", "brand", h("img", { src: "console/styles/logo.svg", alt: "" }), "Reverie");

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {string | (() => unknown)} target
 */
export function sidebarItem(name, label, target) {
  return typeof target === "string"
    ? h("a", { class: "item", href: target }, icon(name), label)
    : h("button", { class: "item", type: "button", onclick: target }, icon(name), label);
}

/**
 * @param {Child} navigation
 * @param {Child} footer
 */
export function frame(navigation, footer) {
  const main = h("main", { tabindex: -1 });
  const menu = iconButton("menu", "Menu", () => showMenu(menu.ariaExpanded !== "true"));
  const showMenu = (/** @type {boolean} */ isShown) => (menu.ariaExpanded = String(isShown));
  showMenu(false);
  const closeOnLink = (/** @type {Event} */ { target }) => {
    if (target instanceof Element && target.closest("a")) showMenu(false);
  };
  const sidebar = h(
    "aside",
    "sidebar",
    h("header", {}, brand(), menu),
    h("nav", { "aria-label": "Main", onclick: closeOnLink }, navigation),
    h("footer", {}, sidebarItem("theme", "Switch theme", switchTheme), footer),
  );
  const skip = h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to content");
  return { element: h("div", "frame", skip, sidebar, main), main };
}

// Choosing the system's own theme goes back to following it.
function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = chosen === system ? "" : chosen;
  localStorage.setItem("reverie.theme", dataset.theme);
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const search = /** @type {HTMLElement | null} */ (document.querySelector("input[type=search]"));
  if (event.key !== "/" || isTyping || !search) return;
  event.preventDefault();
  search.focus();
});
