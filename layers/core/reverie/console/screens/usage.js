import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { heading, number } from "../lib/format.js";
import { link } from "../lib/places.js";
import { live } from "../lib/states.js";
import { badge, meter, pageHeader, panel, properties } from "../lib/widgets.js";

const NEARLY_FULL = 0.8;

export default function usage() {
  const region = live(async () => {
    /** @type {Usage} */
    const { tier, stored, searches, writes } = await call("GET", "memory/usage");
    const now = new Date();
    const nextMonth = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1));
    const resets = `Resets on ${nextMonth.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" })} (UTC)`;
    return h(
      "div",
      "stack",
      h(
        "div",
        "tiles",
        tile("Stored memories", stored, "Forgetting frees room"),
        tile("Searches this month", searches, resets),
        tile("Writes this month", writes, resets),
      ),
      panel(
        `${heading(tier)} tier`,
        "The operator sets the tier and its caps with `reverie projects update`.",
        properties([
          [
            "Stored",
            "Current facts and kept messages. At the limit, writes are refused and nothing is deleted.",
          ],
          [
            "A search",
            "One search or recall, or one chat turn that retrieves. At the limit, chat goes on without memory.",
          ],
          ["A write", "One write, batch, remember or writeback, however many facts it stores."],
          ["Never counted", "Listing, fetching, forgetting, exporting, and any call that fails."],
        ]),
        h("p", {}, h("a", { href: link("controls") }, "Set your own monthly limits")),
      ),
    );
  });
  return h(
    "div",
    "page",
    pageHeader("Usage", "What this project has used, against its quotas."),
    region.element,
  );
}

/**
 * @param {string} title
 * @param {Counter} counter
 * @param {string} note
 */
function tile(title, { used, limit }, note) {
  const share = limit === null ? 0 : used >= limit ? 1 : used / limit;
  const tone = share === 1 ? "bad" : share >= NEARLY_FULL ? "warning" : undefined;
  return h(
    "section",
    { class: "card tile", "aria-label": title },
    h("div", "spread", h("h2", {}, title), tone && badge(share === 1 ? "At the limit" : "Nearly full", tone)),
    h(
      "p",
      {},
      h("strong", {}, number(used)),
      h("span", "muted", limit === null ? " with no limit" : ` of ${number(limit)}`),
    ),
    meter(share, title, tone),
    h("p", "hint", note),
  );
}
