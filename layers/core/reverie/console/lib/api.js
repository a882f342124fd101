// Calling the service. The key lasts as long as the tab, and travels only in a header.

const KEY = "reverie.key";
const PATIENCE_MS = 60_000;

export const savedKey = () => sessionStorage.getItem(KEY);

/** @param {string | null} key */
export function saveKey(key) {
  if (key) sessionStorage.setItem(KEY, key);
  else sessionStorage.removeItem(KEY);
}

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when no reply came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Fields that are null, undefined or empty are left out of a query.
 * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path Under /v1/.
 * @param {object} [fields]
 * @returns {Promise<any>}
 */
export async function call(method, path, fields = {}) {
  const hasBody = method !== "GET" && method !== "DELETE";
  const search = hasBody ? "" : queryOf(fields);
  const reply = await fetch(`v1/${path}${search}`, {
    method,
    headers: {
      Authorization: `Bearer ${savedKey()}`,
      ...(hasBody && { "Content-Type": "application/json" }),
    },
    body: hasBody ? JSON.stringify(fields) : null,
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new ApiError("The service did not answer. Check that it is running and that you are online.", 0);
  });
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  // A gateway in front of the service may answer in its own way.
  const body = await reply.json().catch(() => null);
  const error = new ApiError(body?.message ?? `The service answered ${reply.status}.`, reply.status);
  if (reply.status === 401) dispatchEvent(new CustomEvent("keyrefused", { detail: error.message }));
  throw error;
}

/** @param {object} fields */
export function queryOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/**
 * A template tag for paths, which escapes the ids in them.
 * @param {TemplateStringsArray} parts
 * @param {string[]} ids
 */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

/**
 * The same call for a terminal, with a variable in place of the key.
 * @param {string} path
 * @param {object} body
 */
export function asCurl(path, body) {
  const quoted = `'${JSON.stringify(body).replaceAll("'", "'\\''")}'`;
  const url = new URL(`v1/${path}`, location.href);
  return `curl ${url} \\\n  -H "Authorization: Bearer $REVERIE_API_KEY" \\\n  -d ${quoted}`;
}
