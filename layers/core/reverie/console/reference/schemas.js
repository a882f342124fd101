// JSON Schemas as lists of fields that a person can read.

import { h, prose } from "../lib/dom.js";
import { badge } from "../lib/widgets.js";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{ name: string, schema: Schema, required?: boolean, description?: string }} Field */

/** @param {Record<string, Schema>} definitions */
export function schemaReader(definitions) {
  /**
   * @param {Schema} schema
   * @returns {Schema}
   */
  const resolved = ({ $ref, ...rest }) => ($ref ? { ...definitions[$ref.split("/").at(-1)], ...rest } : rest);

  /**
   * @param {Schema} schema
   * @returns {Schema[]}
   */
  function choicesOf(schema) {
    const own = resolved(schema);
    return (own.anyOf ?? own.oneOf)?.flatMap(choicesOf) ?? [own];
  }

  /**
   * @param {Schema} schema
   * @returns {string}
   */
  function typeOf(schema) {
    const names = choicesOf(schema).map((choice) => {
      const values = choice.enum ?? ("const" in choice && [choice.const]);
      if (values) return values.map((/** @type {unknown} */ value) => JSON.stringify(value)).join(" | ");
      if (choice.type === "array") return `list of ${typeOf(choice.items ?? {})}`;
      return choice.format ?? [choice.type ?? "any"].flat().join(" | ");
    });
    return [...new Set(names)].join(" | ");
  }

  /**
   * The fields of an object, or of a list's items.
   * @param {Schema} schema
   * @returns {Field[]}
   */
  function fieldsOf(schema) {
    const fields = choicesOf(schema).flatMap((choice) => {
      if (choice.items) return fieldsOf(choice.items);
      return Object.entries(choice.properties ?? {}).map(([name, each]) => ({
        name,
        schema: each,
        description: each.description,
        required: choice.required?.includes(name),
      }));
    });
    return [...new Map(fields.map((each) => [each.name, each])).values()];
  }

  /**
   * @param {Field[]} fields
   * @param {boolean} isRequest
   * @returns {HTMLElement}
   */
  function list(fields, isRequest) {
    const rows = fields.map(({ name, schema, required, description }) => {
      const rules = isRequest ? [...choicesOf(schema).flatMap(boundsOf), ...defaultOf(schema)] : [];
      // In a request, null only means absent.
      const type = isRequest ? typeOf(schema).replace(/ \| null$/, "") : typeOf(schema);
      const signature = [h("code", {}, name), h("span", "hint", [type, ...rules].join(" · "))];
      return h(
        "li",
        {},
        h("div", "signature", signature, isRequest && required && badge("required", "accent")),
        description && h("p", "muted", prose(description)),
        nested(fieldsOf(schema), isRequest),
      );
    });
    return h("ul", "fields", rows);
  }

  /**
   * Drawn when opened, since a schema may contain itself.
   * @param {Field[]} fields
   * @param {boolean} isRequest
   */
  function nested(fields, isRequest) {
    if (!fields.length) return null;
    const details = h("details", {}, h("summary", {}, fields.map(({ name }) => name).join(", ")));
    details.addEventListener("toggle", () => details.append(list(fields, isRequest)), { once: true });
    return details;
  }

  return { typeOf, fieldsOf, list };
}

/** @param {Schema} schema */
function boundsOf(schema) {
  const [low, high] = schema["x-clamped"] ?? [];
  return [
    range(low, high, "clamped to ", ""),
    range(schema.minimum, schema.maximum, "", ""),
    range(schema.minLength, schema.maxLength, "", " characters"),
    range(schema.minItems, schema.maxItems, "", " items"),
  ].filter(Boolean);
}

/**
 * @param {number | undefined} low
 * @param {number | undefined} high
 * @param {string} before
 * @param {string} after
 */
function range(low, high, before, after) {
  const [from, to] = [low?.toLocaleString(), high?.toLocaleString()];
  const span = from && to ? `${from}–${to}` : from ? `at least ${from}` : to && `at most ${to}`;
  return span && before + span + after;
}

/** @param {Schema} schema */
function defaultOf({ default: value }) {
  const text = JSON.stringify(value ?? null);
  return ["null", '""', "[]", "{}"].includes(text) ? [] : [`default ${text}`];
}
