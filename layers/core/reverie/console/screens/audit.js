import { call } from "../lib/api.js";
import { h, stored } from "../lib/dom.js";
import { heading, moment, number } from "../lib/format.js";
import { notePlace } from "../lib/places.js";
import { KINDS, kindLabel, scopeOf } from "../lib/scope.js";
import { empty, paged } from "../lib/states.js";
import { badge, form, pageHeader, searchBox, select, table } from "../lib/widgets.js";

const REMOVES = /forget|revoke|expire|delete/;

/** @param {import("../lib/places.js").Params} params */
export default function audit(params) {
  let filter = params;
  const apply = () => {
    filter = { scope: kind.value, key: search.input.value.trim() };
    notePlace(filter);
    list.restart();
  };
  const search = searchBox("Filter by an exact id", {
    value: params.key,
    oninput: () => !search.input.value && apply(),
  });
  const kind = select(KINDS, params.scope, { "aria-label": "Kind of scope", onchange: apply });
  /** @type {Map<string, string | null>} */
  let keyNames = new Map();

  /** @param {string | null} cursor */
  async function fetchPage(cursor) {
    const [page, keys] = await Promise.all([
      call("GET", "memory/audit", { ...(filter.key && scopeOf(filter).address), cursor, limit: 25 }),
      call("GET", "tenant/keys"),
    ]);
    keyNames = new Map(keys.data.map((/** @type {ProjectKey} */ key) => [key.id, key.name]));
    return page;
  }

  /** @param {AuditEntry} entry */
  function actor({ actor: id }) {
    const name = keyNames.get(id);
    return name ? h("span", { class: "short", title: id }, stored(name)) : h("code", {}, id);
  }

  const list = paged(
    fetchPage,
    (/** @type {AuditEntry[]} */ entries) =>
      table(entries, [
        ["When", (entry) => moment(entry.createdAt)],
        ["Action", (entry) => badge(heading(entry.action), REMOVES.test(entry.action) ? "bad" : "plain")],
        ["Subject", subject],
        ["By", actor],
        ["Count", (entry) => (entry.count ? number(entry.count) : "–"), "number"],
        ["Request", (entry) => h("code", { title: entry.requestId }, entry.requestId.slice(0, 8)), "number"],
      ]),
    () =>
      filter.key
        ? empty(
            "search",
            "No entries for that id",
            "The log holds only a hash of each id, so it must match exactly.",
          )
        : empty(
            "audit",
            "Nothing has changed yet",
            "Writes, forgets, exports and changes of settings will be listed here.",
          ),
  );
  return h(
    "div",
    "page",
    pageHeader("Audit log", "Who changed what. It never holds a memory's text or a user's id."),
    form("toolbar", apply, search.element, kind),
    list.element,
  );
}

/** @param {AuditEntry} entry */
function subject({ scope, subject: hash }) {
  if (!hash) return h("span", "muted", "Project");
  return [scope && `${kindLabel(scope)} `, h("code", { title: hash }, hash.slice(0, 8))];
}
