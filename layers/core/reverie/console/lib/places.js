// Where the user is. It all lives in the URL's fragment, which no server sees.

import { queryOf } from "./api.js";

/** @typedef {Record<string, string | undefined>} Params */

export function here() {
  const [screen = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  /** @type {Params} */
  const params = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { screen, params };
}

/**
 * @param {string} screen
 * @param {object} [params]
 */
export const link = (screen, params = {}) => `#/${screen}${queryOf(params)}`;

/**
 * Keeps a screen's state across a reload, without drawing it again.
 * @param {Params} changes
 */
export function notePlace(changes) {
  const { screen, params } = here();
  history.replaceState(null, "", link(screen, { ...params, ...changes }));
}
