// The API reference, drawn from the service's own OpenAPI document.

import { asCurl } from "../lib/api.js";
import { fill, h, prose } from "../lib/dom.js";
import { frame, sidebarItem } from "../lib/frame.js";
import { empty, failed } from "../lib/states.js";
import { codeBlock, pageHeader, searchBox } from "../lib/widgets.js";
import { schemaReader } from "./schemas.js";

/** @typedef {ReturnType<typeof schemaReader>} Reader */
/** @typedef {Record<string, any>} Json */

const contents = h("div");
const filter = searchBox("Find a route");
const { element, main } = frame(
  [filter.element, contents],
  [sidebarItem("download", "openapi.json", "openapi.json"), sidebarItem("users", "Console", "console")],
);
fill(document.body, element);
load();

async function load() {
  try {
    const reply = await fetch("openapi.json");
    if (!reply.ok) throw new Error(`The service answered ${reply.status}.`);
    draw(await reply.json());
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  } catch (error) {
    fill(main, failed(error, load));
  }
}

/** @param {Json} api */
function draw({ info, servers, tags, paths, components }) {
  const reader = schemaReader(components.schemas);
  /** @type {Json[]} */
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
  );
  const subjects = /** @type {Json[]} */ (tags).map(({ name, description }) => {
    const routes = operations
      .filter((operation) => operation.tags.includes(name))
      .map((operation) => ({
        text: `${name} ${operation.method} ${operation.path} ${operation.summary}`.toLowerCase(),
        link: h(
          "a",
          { class: "item route", href: `#${operation.operationId}` },
          method(operation),
          operation.path,
        ),
        card: operationCard(operation, reader),
      }));
    const header = h("header", {}, h("h2", {}, name), h("p", "muted", prose(description)));
    return {
      routes,
      links: h(
        "div",
        {},
        h("p", "group", name),
        routes.map(({ link }) => link),
      ),
      section: h(
        "section",
        "subject stack",
        header,
        routes.map(({ card }) => card),
      ),
    };
  });

  const example = codeBlock(
    asCurl("memory/recall", { userId: "ada", query: "Any food allergies?" }),
    "Example",
  );
  const errors = h(
    "details",
    {},
    h("summary", {}, "The body of every error"),
    errorFields(components, reader),
  );
  const introduction = h("div", "introduction stack", paragraphs(info.description), example, errors);
  const noMatch = empty("search", "No route matches", "Paths, methods and summaries are searched.");
  noMatch.hidden = true;
  filter.input.oninput = () => {
    const terms = filter.input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const { routes, links, section } of subjects) {
      for (const { text, link, card } of routes)
        link.hidden = card.hidden = !terms.every((term) => text.includes(term));
      links.hidden = section.hidden = routes.every(({ card }) => card.hidden);
    }
    introduction.hidden = terms.length > 0;
    noMatch.hidden = subjects.some(({ section }) => !section.hidden);
  };

  fill(
    contents,
    subjects.map(({ links }) => links),
  );
  const header = pageHeader("API reference", ["Base URL ", h("code", {}, servers[0].url)]);
  fill(
    main,
    h(
      "div",
      "page",
      header,
      introduction,
      subjects.map(({ section }) => section),
      noMatch,
    ),
  );
}

/**
 * @param {Json} components
 * @param {Reader} reader
 */
function errorFields(components, reader) {
  return reader.list(reader.fieldsOf(components.schemas.Error), false);
}

/**
 * @param {Json} operation
 * @param {Reader} reader
 */
function operationCard(operation, reader) {
  const { operationId: id, parameters = [], requestBody, responses } = operation;
  const inputs = Object.entries({
    Path: parameters.filter((/** @type {Json} */ each) => each.in === "path"),
    Query: parameters.filter((/** @type {Json} */ each) => each.in === "query"),
    Body: requestBody ? reader.fieldsOf(requestBody.content["application/json"].schema) : [],
  })
    .filter(([, fields]) => fields.length)
    .map(([title, fields]) => h("div", {}, h("h4", {}, title), reader.list(fields, true)));
  const replies = Object.entries(responses)
    .filter(([, response]) => !response.$ref)
    .flatMap(([status, { description, content = { "no body": {} } }]) =>
      Object.entries(content).map(([mediaType, { schema }]) => {
        const title = h("h4", {}, `${status} ${description} · ${schema ? reader.typeOf(schema) : mediaType}`);
        return h("div", {}, title, schema && reader.list(reader.fieldsOf(schema), false));
      }),
    );
  const address = h(
    "a",
    { class: "address", href: `#${id}` },
    method(operation),
    h("code", {}, operation.path),
  );
  return h(
    "article",
    { class: "card panel operation", id },
    h(
      "header",
      {},
      address,
      h("h3", {}, prose(operation.summary)),
      h("div", "muted", paragraphs(operation.description)),
    ),
    h("div", "sides", inputs.length > 0 && h("div", "stack", inputs), h("div", "stack", replies)),
  );
}

/** @param {Json} operation */
function method({ method: name }) {
  return h("span", `method ${name}`, name.toUpperCase());
}

/** @param {string} text */
function paragraphs(text) {
  return text.split("\n\n").map((paragraph) => h("p", {}, prose(paragraph)));
}
