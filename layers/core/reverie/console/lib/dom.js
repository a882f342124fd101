// Building elements. A string only ever becomes a text node, so stored text cannot become markup.

/** @typedef {Node | string | number | null | undefined | boolean | readonly unknown[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] A string is the class. `onclick` and the like are listeners.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children. Null and booleans are left out.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const flat = /** @type {unknown[]} */ (children).flat(8);
  const present = flat.filter((child) => child != null && typeof child !== "boolean");
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * Sets custom properties, since the page's policy forbids `style` attributes.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, string | number>} values
 */
export function styled(element, values) {
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * Stored text. Its direction marks cannot reorder what stands around it.
 * @param {Child[]} text
 */
export const stored = (...text) => h("bdi", "stored", text);

/**
 * Our own prose, in which `code` and **bold** are marked up. Never for stored text.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, place) => {
    if (place % 2 === 0) return part;
    return part.startsWith("`") ? h("code", {}, part.slice(1, -1)) : h("strong", {}, part.slice(2, -2));
  });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}
