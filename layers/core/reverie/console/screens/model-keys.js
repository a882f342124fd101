// The project's own keys for model providers.

import { call, path } from "../lib/api.js";
import { ask, toast } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { empty, live } from "../lib/states.js";
import { badge, button, field, table } from "../lib/widgets.js";

/** @param {string} provider */
const nameOf = (provider) =>
  ({ openai: "OpenAI", anthropic: "Anthropic", bedrock: "Amazon Bedrock" })[provider] ?? provider;

export function modelKeys() {
  const list = live(async () => {
    /** @type {SettingsReply} */
    const reply = await call("GET", "memory/settings");
    const providers = Object.entries(reply.modelKeys).map(([name, isSet]) => ({ name, isSet }));
    if (!providers.length) {
      return empty("key", "No model provider is set up", "The operator adds one by setting `REVERIE_MODEL`.");
    }
    return table(providers, [
      ["Provider", ({ name }) => nameOf(name), "wide"],
      ["Key", ({ isSet }) => (isSet ? badge("The project's own", "good") : badge("Not set"))],
      [
        "Change",
        ({ name, isSet }) => [
          isSet && button("Remove", { kind: "quiet", onclick: () => remove(name, list.reload) }),
          button(isSet ? "Replace" : "Set key", { onclick: () => store(name, list.reload) }),
        ],
        "number",
      ],
    ]);
  });
  const about =
    "Model calls use the project's own key if it has one, and else the operator's. A key is never read back.";
  return h(
    "section",
    "card",
    h("header", "card-header", h("h2", {}, "Model keys"), h("p", "muted", about)),
    list.element,
  );
}

/**
 * @param {string} provider
 * @param {() => unknown} reload
 */
function store(provider, reload) {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  ask({
    title: `Key for ${nameOf(provider)}`,
    body: field("API key", key, "It is stored encrypted."),
    action: "Save",
    async act() {
      await call("PUT", path`tenant/model_keys/${provider}`, { api_key: key.value });
      toast("Model key saved");
      reload();
    },
  });
}

/**
 * @param {string} provider
 * @param {() => unknown} reload
 */
function remove(provider, reload) {
  ask({
    title: `Remove the key for ${nameOf(provider)}?`,
    body: h("p", "muted", "Calls go back to the operator's key, and fail if there is none."),
    action: "Remove",
    isDangerous: true,
    async act() {
      await call("DELETE", path`tenant/model_keys/${provider}`);
      toast("Model key removed");
      reload();
    },
  });
}
