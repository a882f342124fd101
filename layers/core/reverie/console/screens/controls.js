// The project's settings. Only what the user changed is sent.

import { call } from "../lib/api.js";
import { attempt, toast } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { live } from "../lib/states.js";
import { button, field, form, pageHeader } from "../lib/widgets.js";
import { amount, oneOf, someOf, text, toggle } from "./control-inputs.js";

/** @typedef {[name: keyof Settings, label: string, hint: string, input: import("./control-inputs.js").Input]} Control */

const HOUR_SECONDS = 3600;
const REDACTED = Object.entries({
  ssn: "National ids",
  card: "Card numbers",
  iban: "Bank accounts",
  secret: "Passwords and keys",
  email: "Email addresses",
  phone: "Phone numbers",
  name: "Names",
});

export default function controls() {
  const region = live(async () => editor(await call("GET", "memory/settings"), region.reload));
  const about = "How this project remembers. Changes apply at once and are logged.";
  return h("div", "page narrow", pageHeader("Controls", about), region.element);
}

/**
 * @param {SettingsReply} reply
 * @returns {Record<string, Control[]>}
 */
function sectionsOf({ settings, modelChoices, embeddingChoices }) {
  /** @type {[string, string][]} */
  const models = modelChoices.map(({ value, label }) => [value, label]);
  /** @type {[string, string][]} */
  const embedders = embeddingChoices.map((name) => [name, name === "builtin" ? "Built-in model" : name]);
  const chatModels = models.filter(([value]) => value !== "builtin");
  const cap = { min: 0, placeholder: "The tier's" };
  return {
    Memory: [
      [
        "enabled",
        "Memory",
        "Off refuses writes and searches. Listing, export and forgetting still work.",
        toggle(settings.enabled),
      ],
      [
        "graphEnabled",
        "Entity graph",
        "Link people, places and organizations, and follow the links in recall.",
        toggle(settings.graphEnabled),
      ],
      [
        "embeddingModel",
        "Embedding model",
        "A change re-embeds everything in a job. Recall works throughout.",
        oneOf(settings.embeddingModel, embedders),
      ],
    ],
    Extraction: [
      [
        "extractionModel",
        "Extraction model",
        "What turns a conversation into facts.",
        oneOf(settings.extractionModel, models),
      ],
      [
        "extractionPrompt",
        "Guidance",
        "What a model should and should not keep.",
        text(settings.extractionPrompt),
      ],
      [
        "minImportance",
        "Least importance",
        "From 0 to 1. Extracted facts below it are dropped.",
        amount(settings.minImportance, { min: 0, max: 1, step: "any" }),
      ],
      [
        "maxMemoriesPerExchange",
        "Most facts per exchange",
        "From 1 to 50.",
        amount(settings.maxMemoriesPerExchange, { min: 1, max: 50 }),
      ],
    ],
    Privacy: [
      [
        "redact",
        "Redact",
        "These become tokens before anything is stored. What is already stored stays as it is.",
        someOf(settings.redact, REDACTED),
      ],
      [
        "sessionTtlSeconds",
        "Session lifetime in hours",
        "A session's memories are deleted this long after their last use. At most 720.",
        amount(settings.sessionTtlSeconds, { min: 0.08, max: 720, step: "any" }, HOUR_SECONDS),
      ],
    ],
    Limits: [
      [
        "maxSearchesMonthly",
        "Searches a month",
        "Only the operator can go above the tier's figure.",
        amount(settings.maxSearchesMonthly, cap),
      ],
      [
        "maxWritesMonthly",
        "Writes a month",
        "Only the operator can go above the tier's figure.",
        amount(settings.maxWritesMonthly, cap),
      ],
      [
        "tokenCallsDaily",
        "Model calls a day per token",
        "Stops a browser from running up the bill.",
        amount(settings.tokenCallsDaily, { min: 0 }),
      ],
      [
        "chatModels",
        "Models for user tokens",
        "What a browser may chat with.",
        someOf(settings.chatModels, chatModels),
      ],
    ],
  };
}

/**
 * @param {SettingsReply} reply
 * @param {() => unknown} reload
 */
function editor(reply, reload) {
  const sections = Object.entries(sectionsOf(reply));
  const inputs = sections.flatMap(([, list]) =>
    list.map(([name, , , { read }]) => ({ name, read, was: JSON.stringify(read()) })),
  );
  const changed = () => inputs.filter(({ read, was }) => JSON.stringify(read()) !== was);

  const save = button("Save changes", { type: "submit", kind: "primary" });
  const { run, problem } = attempt(save, async () => {
    if (!changed().length) return;
    await call(
      "PATCH",
      "memory/settings",
      Object.fromEntries(changed().map(({ name, read }) => [name, read()])),
    );
    toast("Controls saved");
    await reload();
  });
  const status = h("p", "grow");
  const bar = h(
    "div",
    { class: "save-bar", hidden: true },
    status,
    button("Discard", { onclick: reload }),
    save,
    problem,
  );
  const cards = sections.map(([title, list]) =>
    h("section", "card settings", h("header", "card-header", h("h2", {}, title)), list.map(row)),
  );
  const element = form("stack", run, cards, bar);
  element.oninput = () => {
    bar.hidden = !changed().length;
    status.textContent = counted(changed().length, "unsaved change");
  };
  return element;
}

/** @param {Control} control */
function row([, label, hint, { element }]) {
  if (element.role === "group") element.ariaLabel = label;
  return field(label, element, hint);
}
