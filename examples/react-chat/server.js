// Serves the page, and mints it a user token. The project key stays here.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Reverie } from "reverie-client";
import { createServer as createVite } from "vite";

const reverie = new Reverie();
const model = process.env.REVERIE_MODEL ?? "gpt-4o-mini";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/**
 * Stands in for your own sign-in: each browser is one visitor. Never let a page name its own user.
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
function signedInUser(request, response) {
  const visitor = /(?:^|; )visitor=([\da-f-]{36})/.exec(request.headers.cookie ?? "")?.[1] ?? randomUUID();
  response.setHeader("Set-Cookie", `visitor=${visitor}; HttpOnly; SameSite=Strict; Path=/; Max-Age=31536000`);
  return `visitor-${visitor}`;
}

/**
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function mintToken(request, response) {
  try {
    const userId = signedInUser(request, response);
    const { token } = await reverie.tokens.create({ scope: "user", user_id: userId, ttl_seconds: 3600 });
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ userId, apiKey: token, baseUrl: reverie.baseUrl, model }));
  } catch (error) {
    console.error(String(error));
    response.writeHead(502).end();
  }
}

const server = createServer();
const vite = await createVite({ server: { middlewareMode: true, ws: { server } } });
server.on("request", (request, response) => {
  if (request.method === "POST" && request.url === "/api/token") mintToken(request, response);
  else vite.middlewares(request, response);
});
server.listen(Number(process.env.PORT ?? 5173), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Open http://127.0.0.1:${port}`);
});
