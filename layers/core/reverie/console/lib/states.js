// Regions that load: waiting, empty, failed and paged.

import { fill, h, prose } from "./dom.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

/** @import { Child } from "./dom.js" */

const POLL_MS = 1500;

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} title
 * @param {string} help
 * @param {Child[]} next What to do about it.
 */
export function empty(name, title, help, ...next) {
  return h(
    "div",
    "state",
    h("div", "emblem", icon(name)),
    h("h2", {}, title),
    h("p", "muted", prose(help)),
    next,
  );
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failed(error, retry) {
  const state = empty("alert", "That did not work", reasonOf(error), button("Try again", { onclick: retry }));
  state.setAttribute("role", "alert");
  return state;
}

export function skeleton() {
  return h(
    "div",
    { class: "skeleton", role: "status", "aria-label": "Loading" },
    [1, 2, 3].map(() => h("div")),
  );
}

/**
 * A region that shows what `draw` gives. Of overlapping loads, only the last one started is shown.
 * @param {(pollAgain: () => void) => Promise<Child>} draw It calls `pollAgain` while something is unfinished.
 */
export function live(draw, className = "") {
  const element = h("div", { class: `live ${className}`, tabindex: -1 }, skeleton());
  let latest = 0;

  async function load(isQuiet = false) {
    const turn = ++latest;
    const pollAgain = () => setTimeout(() => turn === latest && element.isConnected && load(true), POLL_MS);
    if (!isQuiet) element.setAttribute("aria-busy", "true");
    const content = await draw(pollAgain).catch((error) => failed(error, reload));
    if (turn !== latest) return;
    const hadFocus = element.contains(document.activeElement);
    fill(element, content);
    element.removeAttribute("aria-busy");
    if (hadFocus) element.focus({ preventScroll: true });
  }

  const reload = () => load();
  // After the caller has its hands on the result, so that `draw` may use it.
  queueMicrotask(reload);
  return { element, reload };
}

/**
 * A card that goes through a cursor's pages.
 * @template Item
 * @param {(cursor: string | null) => Promise<{ data: Item[], nextCursor: string | null }>} fetchPage
 * @param {(items: Item[], pollAgain: () => void) => Child} drawItems
 * @param {() => Child} drawEmpty
 */
export function paged(fetchPage, drawItems, drawEmpty) {
  /** @type {(string | null)[]} */
  let trail = [null];
  /** @type {string | null} */
  let ahead = null;
  const previous = button("Previous", { onclick: () => turnTo(trail.slice(0, -1)) });
  const next = button("Next", { onclick: () => turnTo([...trail, ahead]) });
  const place = h("span", { class: "muted", "aria-live": "polite" });
  const pager = h("nav", { class: "pager", "aria-label": "Pages", hidden: true }, place, previous, next);

  const region = live(async (pollAgain) => {
    const asked = trail;
    let page = await fetchPage(asked.at(-1) ?? null);
    while (!page.data.length && page.nextCursor && trail === asked) page = await fetchPage(page.nextCursor);
    if (trail !== asked) return null;
    if (!page.data.length && trail.length > 1) return void turnTo(trail.slice(0, -1));
    ahead = page.nextCursor;
    previous.disabled = trail.length === 1;
    next.disabled = !ahead;
    pager.hidden = previous.disabled && next.disabled;
    place.textContent = `Page ${trail.length}`;
    return page.data.length ? drawItems(page.data, pollAgain) : drawEmpty();
  });

  /** @param {(string | null)[]} cursors */
  async function turnTo(cursors) {
    if (pager.contains(document.activeElement)) region.element.focus();
    trail = cursors;
    previous.disabled = next.disabled = true;
    await region.reload();
  }

  const element = h("div", "card", region.element, pager);
  return { element, reload: region.reload, restart: () => turnTo([null]) };
}
