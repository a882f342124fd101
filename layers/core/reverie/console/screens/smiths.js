import { call } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { h, stored } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { link, notePlace } from "../lib/places.js";
import { avatar } from "../lib/scope.js";
import { empty, paged } from "../lib/states.js";
import { badge, button, field, form, pageHeader, searchBox, table } from "../lib/widgets.js";

/** @param {Smith} smith */
export const nameOf = (smith) => smith.display_name ?? smith.external_id ?? smith.id;

/**
 * A page of one of the smith API's lists, in the form that `paged` takes.
 * @param {string} route
 * @param {object} query
 */
export async function smithPage(route, query) {
  const { data, next_cursor: nextCursor } = await call("GET", route, { ...query, limit: 25 });
  return { data, nextCursor };
}

/** @param {import("../lib/places.js").Params} params */
export default function smiths({ external }) {
  const apply = () => {
    external = search.input.value.trim();
    notePlace({ external });
    list.restart();
  };
  const search = searchBox("Find by exact external id", {
    value: external,
    oninput: () => !search.input.value && apply(),
  });
  const name = (/** @type {Smith} */ smith) =>
    h(
      "a",
      { class: "who", href: link("smiths/open", { id: smith.id }) },
      avatar(nameOf(smith)),
      stored(nameOf(smith)),
    );
  const list = paged(
    (cursor) => smithPage("smiths", { external_id: external, cursor }),
    (/** @type {Smith[]} */ rows) =>
      table(rows, [
        ["Smith", name, "wide"],
        ["External id", (smith) => h("span", "short", stored(smith.external_id ?? "–"))],
        ["Memory", (smith) => (smith.auto_memory ? badge("On", "good") : badge("Off"))],
        ["Created", (smith) => ago(smith.created_at), "number"],
      ]),
    () =>
      external
        ? empty("search", "No smith has that external id", "It must match exactly.")
        : empty(
            "smith",
            "No smiths yet",
            "Create one here, or from your application with `POST /v1/smiths`.",
          ),
  );
  const about =
    "A smith is one user's assistant. It keeps a document about them, and recalls their past threads.";
  return h(
    "div",
    "page",
    pageHeader("Smiths", about, button("New smith", { kind: "primary", icon: "plus", onclick: create })),
    form("toolbar", apply, search.element),
    list.element,
  );
}

function create() {
  const name = h("input", { maxlength: 256, required: true });
  const external = h("input", { maxlength: 256 });
  ask({
    title: "New smith",
    body: [
      field("Name", name),
      field("External id", external, "Your own id for its user. It is optional, and cannot be changed."),
    ],
    action: "Create",
    async act() {
      const { id } = await call("POST", "smiths", {
        display_name: name.value,
        external_id: external.value.trim() || null,
      });
      location.assign(link("smiths/open", { id }));
    },
  });
}
