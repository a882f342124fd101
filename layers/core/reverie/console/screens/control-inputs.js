// Inputs for settings. Each can say what it holds, as the API writes it.

import { h } from "../lib/dom.js";
import { select } from "../lib/widgets.js";

/** @typedef {{ element: HTMLElement, read: () => unknown }} Input */

/** @param {boolean} isOn */
export function toggle(isOn) {
  const element = h("input", { type: "checkbox", role: "switch", checked: isOn });
  return { element, read: () => element.checked };
}

/**
 * Empty reads as null, which restores the default.
 * @param {number | null} value
 * @param {import("../lib/dom.js").Attributes} attributes
 * @param {number} unit How many of the setting's units one of the field's is.
 */
export function amount(value, attributes, unit = 1) {
  const element = h("input", {
    type: "number",
    value: value === null ? null : +(value / unit).toFixed(4),
    ...attributes,
  });
  const scaled = () => (unit === 1 ? element.valueAsNumber : Math.round(element.valueAsNumber * unit));
  return { element, read: () => (element.value ? scaled() : null) };
}

/** @param {string | null} value */
export function text(value) {
  const element = h("textarea", { rows: 3, maxlength: 10_240, placeholder: "None" }, value);
  return { element, read: () => element.value.trim() || null };
}

/**
 * @param {string} value
 * @param {[value: string, label: string][]} choices
 */
export function oneOf(value, choices) {
  const element = select(new Map([[value, value], ...choices]), value);
  return { element, read: () => element.value };
}

/**
 * @param {string[]} values
 * @param {[value: string, label: string][]} choices
 */
export function someOf(values, choices) {
  const all = new Map([
    ...choices,
    ...values
      .filter((value) => !choices.some(([each]) => each === value))
      .map((value) => /** @type {const} */ ([value, value])),
  ]);
  const boxes = [...all].map(([value, label]) => ({
    label,
    box: h("input", { type: "checkbox", value, checked: values.includes(value) }),
  }));
  const labels = boxes.map(({ box, label }) => h("label", "check", box, label));
  const element = h(
    "div",
    { class: "choices", role: "group" },
    labels.length ? labels : h("p", "muted", "None is set up."),
  );
  return { element, read: () => boxes.filter(({ box }) => box.checked).map(({ box }) => box.value) };
}
