// The TypeScript half of bench/clients.py. Prints each call's times in seconds: raw, then by the client.

import { Reverie } from "reverie-client";

const { rounds, warmUp, calls } = JSON.parse(process.argv[2] ?? "");
const { memory, baseUrl } = new Reverie();
const headers = {
  authorization: `Bearer ${process.env.REVERIE_API_KEY}`,
  "content-type": "application/json",
};

/**
 * @param {"list" | "recall" | "write"} route
 * @param {Record<string, string>} fields
 */
async function raw(route, fields) {
  const url = `${baseUrl}/v1/memory/${route}`;
  const response = await (route === "list"
    ? fetch(`${url}?${new URLSearchParams(fields)}`, { headers })
    : fetch(url, { method: "POST", headers, body: JSON.stringify(fields) }));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const methods = { list: "list", recall: "search", write: "write" };
/** @type {Record<string, number[][]>} */
const times = {};
for (const [route, fields] of calls) {
  const method = Reflect.get(memory, Reflect.get(methods, route));
  const sides = [() => raw(route, fields), () => method.call(memory, fields)];
  times[route] = [[], []];
  for (let round = -warmUp; round < rounds; round++) {
    for (const side of round % 2 ? [0, 1] : [1, 0]) {
      const started = performance.now();
      await sides[side]?.();
      if (round >= 0) times[route]?.[side]?.push((performance.now() - started) / 1000);
    }
  }
}
console.log(JSON.stringify(times));
