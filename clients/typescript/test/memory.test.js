import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { test } from "node:test";
import { BadRequestError, NotFoundError, PermissionDeniedError, Reverie } from "reverie-client";
import { client, contents, gathered } from "./service.js";

const { memory, jobs, receipts, tokens } = client;

test("what is remembered is recalled, for that user alone", async () => {
  equal((await memory.remember("ada", { user: "I live in Porto.", assistant: null })).count, 1);
  match(await memory.recall("ada", "Where do I live?"), /Porto/);
  equal(await memory.recall("grace", "Where do I live?"), "");
  const { requestId } = await memory.rememberLater("ada", { user: "I keep many bees." });
  equal((await receipts.wait(requestId)).written, 1);
  match(
    (await memory.searchUser({ userId: "ada", query: "bees", topK: 1 })).results[0]?.content ?? "",
    /bees/,
  );
});

test("a fact has versions, and forgetting takes them all", async () => {
  const slot = { userId: "a&b=ü #1", key: "plan", metadata: { snake_case: [1] } };
  await memory.write({ ...slot, content: "Plan: basic", occurredAt: new Date("2020-01-01") });
  const { id } = await memory.write({ ...slot, content: "Plan: pro" });
  deepEqual((await memory.fetch(id)).metadata, slot.metadata);
  deepEqual(contents((await memory.history(id)).versions), ["Plan: basic", "Plan: pro"]);
  deepEqual(contents((await memory.list({ userId: slot.userId })).memories), ["Plan: pro"]);
  match(await memory.recall(slot.userId, "plan", { asOf: new Date("2021-01-01") }), /basic/);
  deepEqual(await memory.forget(id), { deleted: true, id });
  await rejects(memory.fetch(id), NotFoundError);
});

test("iterators turn every page", async () => {
  const userId = "pages";
  const memories = [1, 2, 3, 4, 5].map((number) => ({ content: `Locker ${number} holds box ${number}` }));
  await memory.writeBatch({ userId, memories });
  deepEqual(contents(await gathered(memory.listAll({ userId, limit: 2 }))), contents(memories).reverse());
  const pages = await gathered(memory.exportPages({ userId, limit: 2 }));
  deepEqual(contents(pages.flatMap((page) => page.memories)), contents(memories));
  equal((await memory.forgetSuggestions({ userId, minIdleDays: 0 })).evaluated, 5);
});

test("the graph is written and walked", async () => {
  const userId = "graph";
  equal((await memory.rememberGraph({ userId, text: "Sarah Chen works at Zap Corp." })).relations, 1);
  equal((await memory.graph({ userId, entity: "Sarah Chen" })).edges[0]?.target, "Zap Corp");
  equal((await memory.entities({ userId })).count, 2);
});

test("a person is exported, erased and imported again", async () => {
  const userId = "leaver";
  await memory.writeMessages({ userId, messages: [{ content: "See you at the café" }] });
  const file = await gathered(await jobs.download((await memory.exportPerson(userId)).jobId));
  const lines = Buffer.concat(file).toString().trim().split("\n");
  await jobs.wait((await memory.forgetPerson(userId)).jobId);
  equal((await memory.list({ userId, kind: "all" })).count, 0);
  equal((await memory.importRecords(lines.map((line) => JSON.parse(line)))).imported, 1);
  equal((await jobs.wait((await memory.startExport({ userId })).jobId)).count, 1);
});

test("a slip of the caller's never widens an erasure or names another route", async () => {
  const userId = "careful";
  await memory.write({ userId, content: "Plays chess" });
  await rejects(memory.forgetByFilter({ userId, namespace: undefined }), BadRequestError);
  await rejects(async () => memory.forgetByFilter({ userId, before: new Date("soon") }), TypeError);
  for (const id of ["settings", "../usage", ""]) await rejects(memory.fetch(id), NotFoundError);
  equal((await memory.forgetByFilter({ userId })).forgotten, 1);
});

test("a user token reaches its user alone, until it is revoked", async () => {
  const { id, token } = await tokens.create({ scope: "user", user_id: "visitor" });
  const own = new Reverie({ apiKey: token }).memory;
  equal((await own.write({ content: "Plays chess" })).scopeKey, "visitor");
  await rejects(own.list({ userId: "ada" }), PermissionDeniedError);
  await tokens.revoke(id);
  await rejects(own.list(), { name: "AuthenticationError", code: "invalid_api_key" });
  ok((await memory.usage()).stored.used > 0);
});
