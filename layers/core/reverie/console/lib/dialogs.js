import { fill, h, prose } from "./dom.js";
import { icon } from "./icons.js";
import { reasonOf } from "./states.js";
import { button, field, form } from "./widgets.js";

/** @import { Child } from "./dom.js" */

const TOAST_MS = 5000;

/** It is in the page from the start, so that a screen reader announces what enters it. */
export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} message */
export function toast(message) {
  const note = h("div", "toast", icon("check"), message);
  toasts.append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * Runs `work` once at a time. If it fails, `problem` says why, and what the user typed stays.
 * @param {HTMLButtonElement} trigger
 * @param {() => Promise<unknown>} work
 */
export function attempt(trigger, work) {
  const problem = h("p", { class: "problem", role: "alert" });
  async function run() {
    // Not `disabled`, which would drop the keyboard's focus.
    if (trigger.ariaBusy) return;
    trigger.ariaBusy = "true";
    fill(problem);
    await work().catch((error) => fill(problem, prose(reasonOf(error))));
    trigger.ariaBusy = null;
  }
  return { run, problem };
}

/**
 * Asks before acting, and stays open until `act` has succeeded.
 * @param {object} question
 * @param {string} question.title
 * @param {Child} question.body
 * @param {string} question.action
 * @param {boolean} [question.isDangerous]
 * @param {() => Promise<unknown>} question.act
 */
export function ask({ title, body, action, isDangerous, act }) {
  const confirm = button(action, { type: "submit", kind: isDangerous ? "danger" : "primary" });
  const { run, problem } = attempt(confirm, async () => {
    await act();
    dialog.close();
  });
  const buttons = h("footer", {}, button("Cancel", { onclick: () => dialog.close() }), confirm);
  const dialog = open(title, form("stack", run, body, problem, buttons));
}

/**
 * @param {string} title
 * @param {Child[]} body
 */
export function tell(title, ...body) {
  const done = button("Done", { kind: "primary", onclick: () => dialog.close() });
  const dialog = open(title, h("div", "stack", body, h("footer", {}, done)));
}

/**
 * A field that holds its form back until `expected` is typed into it.
 * @param {string} expected
 */
export function typedConfirmation(expected) {
  const input = h("input", { required: true, autocomplete: "off", spellcheck: "false" });
  input.oninput = () => input.setCustomValidity(input.value.trim() === expected ? "" : `Type “${expected}”.`);
  return field(`Type “${expected}” to confirm`, input);
}

/**
 * @param {string} title
 * @param {Child} content
 */
function open(title, content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), content);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
