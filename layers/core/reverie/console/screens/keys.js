import { call, path } from "../lib/api.js";
import { ask, tell, toast } from "../lib/dialogs.js";
import { h, prose, stored } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { live } from "../lib/states.js";
import { badge, button, codeBlock, field, pageHeader, table } from "../lib/widgets.js";
import { modelKeys } from "./model-keys.js";

/**
 * @param {import("../lib/places.js").Params} _params
 * @param {Project} project
 */
export default function keys(_params, project) {
  const list = live(async () => {
    /** @type {{ data: ProjectKey[] }} */
    const { data } = await call("GET", "tenant/keys");
    const revokeButton = (/** @type {ProjectKey} */ key) =>
      key.id === project.credential_id
        ? badge("In use here", "good")
        : button("Revoke", { onclick: () => revoke(key, list.reload) });
    return table(data, [
      ["Name", (key) => (key.name ? stored(key.name) : h("span", "muted", "Unnamed")), "wide"],
      ["Id", (key) => h("code", {}, key.id)],
      ["Created", (key) => ago(key.created_at)],
      ["Access", revokeButton, "number"],
    ]);
  });
  const about =
    "A project key may do everything, so keep it on a server. Give browsers a token from `POST /v1/tenant/tokens`.";
  const add = button("New key", { kind: "primary", icon: "plus", onclick: () => create(list.reload) });
  return h(
    "div",
    "page",
    pageHeader("Keys", ["Credentials for project ", h("code", {}, project.id)], add),
    h(
      "section",
      "card",
      h("header", "card-header", h("h2", {}, "Project keys"), h("p", "muted", prose(about))),
      list.element,
    ),
    modelKeys(),
  );
}

/** @param {() => unknown} reload */
function create(reload) {
  const name = h("input", { maxlength: 256, placeholder: "Production backend" });
  ask({
    title: "New key",
    body: field("Name", name, "What the key is for. The audit log shows it."),
    action: "Create",
    async act() {
      const { api_key: secret } = await call("POST", "tenant/keys", { name: name.value });
      reload();
      tell(
        "Copy your key now",
        h("p", "muted", "It will not be shown again. Only its hash is stored."),
        codeBlock(secret, "The new key"),
      );
    },
  });
}

/**
 * @param {ProjectKey} key
 * @param {() => unknown} reload
 */
function revoke(key, reload) {
  ask({
    title: "Revoke this key?",
    body: [
      h("blockquote", {}, stored(key.name ?? key.id)),
      h("p", "muted", "Anything that uses it stops working at once."),
    ],
    action: "Revoke",
    isDangerous: true,
    async act() {
      await call("DELETE", path`tenant/keys/${key.id}`);
      toast("Key revoked");
      reload();
    },
  });
}
