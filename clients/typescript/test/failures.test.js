import { deepEqual, equal, ok, rejects, throws } from "node:assert/strict";
import { test } from "node:test";
import * as reverie from "reverie-client";
import { client, model } from "./service.js";

/**
 * A client on the real network, which does to each of its next calls what `faults` says.
 * @param {("lost reply" | "silence" | Response)[]} faults
 * @param {reverie.ClientOptions} [options]
 */
function unlucky(faults, options) {
  const wire = { calls: 0 };
  /** @type {typeof fetch} */
  const faulty = async (url, init) => {
    const fault = faults[wire.calls++];
    if (fault instanceof Response) return fault;
    if (fault === "silence") return new Promise((_, fail) => init?.signal?.addEventListener("abort", fail));
    const response = await fetch(url, init);
    if (fault !== "lost reply") return response;
    await response.text();
    throw new TypeError("fetch failed");
  };
  return { ...new reverie.Reverie({ fetch: faulty, ...options }), wire };
}

test("a lost reply is asked for again, with no second effect", async () => {
  const { memory } = unlucky(["lost reply"]);
  await memory.writeMessages({ userId: "ada", messages: [{ content: "Only once" }] });
  const { memories } = await client.memory.list({ userId: "ada", kind: "all" });
  equal(memories.length, 1);
  equal((await unlucky(["lost reply"]).memory.forget(memories[0]?.id ?? "")).deleted, true);
});

test("a chat is repeated only if it had no effect", async () => {
  const asked = { model, messages: [{ role: /** @type {const} */ ("user"), content: "Hi" }] };
  const lost = unlucky(["lost reply"]);
  await rejects(lost.chat.completions.create(asked), reverie.TransportError);
  const limited = unlucky([new Response("", { status: 429 })]);
  await limited.chat.completions.create(asked);
  deepEqual([lost.wire.calls, limited.wire.calls], [1, 2]);
});

test("retries run out, and a proxy's page or a redirect is a clear error", async () => {
  const busy = () => new Response("<h1>Busy</h1>", { status: 503 });
  const { memory, wire } = unlucky([busy(), busy(), busy()], { maxRetries: 1 });
  await rejects(memory.usage(), { name: "ServerError", message: "The service answered 503." });
  equal(wire.calls, 2);
  await rejects(unlucky([new Response("<html>")]).memory.usage(), /not JSON/);
  await rejects(unlucky([new Response("", { status: 302 })]).memory.usage(), { status: 302 });
});

test("silence times out, and a signal stops a call", async () => {
  const hasty = unlucky(["silence"], { timeoutMs: 1, maxRetries: 0 });
  await rejects(hasty.memory.usage(), reverie.TimedOutError);
  const stop = new AbortController();
  const call = unlucky(["silence"]).memory.usage({ signal: stop.signal });
  stop.abort(new Error("Enough"));
  await rejects(call, /Enough/);
});

test("waiting ends with the failure, or at its time-out", async () => {
  const failed = Response.json({ status: "error", error: "memory_quota_exceeded", message: "Full." });
  await rejects(unlucky([failed]).receipts.wait("r"), {
    name: "WorkFailedError",
    code: "memory_quota_exceeded",
  });
  const pending = unlucky([Response.json({ status: "pending" })]);
  await rejects(pending.jobs.wait("j", { timeoutMs: 0 }), reverie.TimedOutError);
});

test("a refusal has its details, and a spent quota is not retried", async () => {
  await rejects(client.memory.write({ userId: "ada", content: "" }), { status: 400, param: "content" });
  await client.request("PATCH", "/v1/memory/settings", { maxSearchesMonthly: 0 });
  const { memory, wire } = unlucky([]);
  const error = await memory.recall("ada", "tea").catch((thrown) => thrown);
  ok(error instanceof reverie.RateLimitError && error.requestId && error.retryAfter);
  deepEqual([error.code, error.details.limit, wire.calls], ["memory_ops_quota_exceeded", 0, 1]);
});

test("a missing or malformed key or URL is reported at once", () => {
  for (const options of [
    { apiKey: " " },
    { apiKey: "rvk_…" },
    { baseUrl: "" },
    { baseUrl: "localhost:80" },
  ]) {
    throws(() => new reverie.Reverie(options), reverie.ConfigurationError);
  }
});
