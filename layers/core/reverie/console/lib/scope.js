// The scope that a screen is about, as the API, links and people name it.

import { h, styled } from "./dom.js";
import { heading } from "./format.js";
import { link } from "./places.js";

/** @type {[kind: string, label: string][]} */
export const KINDS = [
  ["user", "User"],
  ["session", "Session"],
  ["workspace", "Workspace"],
  ["org", "Organization"],
];

/** @param {string} kind */
export const kindLabel = (kind) => KINDS.find(([each]) => each === kind)?.[1] ?? heading(kind);

/** @param {import("./places.js").Params} params */
export function scopeOf({ scope: kind = "user", key = "", namespace }) {
  return {
    kind,
    key,
    namespace,
    address: { scope: kind, [`${kind}Id`]: key, namespace },
    /**
     * @param {string} [tab]
     * @param {object} [more]
     */
    link: (tab, more = {}) => link("scopes/open", { scope: kind, key, namespace, tab, ...more }),
  };
}

/** @typedef {ReturnType<typeof scopeOf> & { recount: () => unknown }} Scope */

/** @param {string} name */
export function avatar(name) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
  const initial = name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? "#";
  return styled(h("span", { class: "avatar", "aria-hidden": "true" }, initial), { hue });
}
