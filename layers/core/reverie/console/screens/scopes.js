import { asCurl, call } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { h, stored } from "../lib/dom.js";
import { ago, number } from "../lib/format.js";
import { notePlace } from "../lib/places.js";
import { avatar, KINDS, kindLabel, scopeOf } from "../lib/scope.js";
import { empty, paged } from "../lib/states.js";
import {
  badge,
  button,
  codeBlock,
  field,
  form,
  pageHeader,
  searchBox,
  select,
  table,
} from "../lib/widgets.js";

/** @param {import("../lib/places.js").Params} params */
export default function scopes(params) {
  const filter = { contains: params.contains, scope: params.scope };
  const apply = () => {
    notePlace(Object.assign(filter, { contains: search.input.value.trim(), scope: kind.value }));
    list.restart();
  };
  const search = searchBox("Find by id", {
    value: filter.contains,
    maxlength: 256,
    oninput: () => !search.input.value && apply(),
  });
  const kind = select([["", "All scopes"], ...KINDS], filter.scope, {
    "aria-label": "Kind of scope",
    onchange: apply,
  });
  const list = paged(
    async (cursor) => {
      /** @type {{ data: ScopeSummary[], nextCursor: string | null }} */
      const page = await call("GET", "memory/scopes", { ...filter, cursor, limit: 50 });
      // The service's order means nothing, and only a whole list can be given a better one.
      if (!cursor && !page.nextCursor)
        page.data.sort((a, b) => (b.updatedAt ?? "").localeCompare(a.updatedAt ?? ""));
      return page;
    },
    scopeTable,
    () =>
      filter.contains || filter.scope
        ? empty(
            "search",
            "No scope matches",
            "Only scopes that hold memories are listed.",
            openButton(filter),
          )
        : firstSteps(),
  );
  return h(
    "div",
    "page",
    pageHeader(
      "Users & scopes",
      "Everyone and everything that this project holds memories for.",
      openButton(filter),
    ),
    form("toolbar", apply, search.element, kind),
    list.element,
  );
}

/** @param {ScopeSummary[]} rows */
function scopeTable(rows) {
  const name = (/** @type {ScopeSummary} */ { scope, scopeKey: key }) =>
    h("a", { class: "who", href: scopeOf({ scope, key }).link() }, avatar(key), stored(key));
  return table(rows, [
    ["Id", name, "wide"],
    ["Scope", (row) => [badge(kindLabel(row.scope)), row.erasing && badge("Erasing", "warning")]],
    ["Memories", (row) => number(row.memories), "number"],
    ["Entities", (row) => number(row.entities), "number"],
    ["Last change", (row) => row.updatedAt && ago(row.updatedAt), "number"],
  ]);
}

function firstSteps() {
  const example = { userId: "ada", user: "I live in Porto and I am allergic to peanuts." };
  return empty(
    "spark",
    "Nothing is remembered yet",
    "A user appears here with their first memory. Send one from a terminal, or open a scope and add it here.",
    codeBlock(asCurl("memory/remember", example), "A first request"),
  );
}

/** @param {{ contains?: string, scope?: string }} filter */
function openButton(filter) {
  const onclick = () => {
    const key = h("input", { required: true, maxlength: 256, pattern: ".*\\S.*", value: filter.contains });
    const kind = select(KINDS, filter.scope);
    ask({
      title: "Open a scope",
      body: [field("Id", key, "It need not hold any memories yet."), field("Scope", kind)],
      action: "Open",
      act: async () => location.assign(scopeOf({ scope: kind.value, key: key.value.trim() }).link()),
    });
  };
  return button("Open a scope", { icon: "plus", onclick });
}
