// The model answers "You said: …", and breaks off part-way if it is asked to.

import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { test } from "node:test";
import { MEMORY_FETCH_TOOL, NotFoundError, Reverie, StreamError } from "reverie-client";
import { client, gathered, model, textOf } from "./service.js";

const { chat, receipts, sessions, smiths, agents, jobs } = client;

/** @param {string} content */
const asking = (content) => ({ model, messages: [{ role: /** @type {const} */ ("user"), content }] });

test("a chat is remembered in the next", async () => {
  const memory = { userId: "ada" };
  const first = await chat.completions.create({ ...asking("I live in Porto."), memory });
  equal(first.choices[0]?.message.content, "You said: I live in Porto.");
  await receipts.wait(first.memory?.write_request_id ?? "");
  const stream = await chat.completions.stream({
    ...asking("Where do I live?"),
    memory,
    tools: [MEMORY_FETCH_TOOL],
  });
  deepEqual([stream.memoriesRetrieved, await textOf(stream)], [1, "You said: Where do I live?"]);
  equal((await receipts.wait(stream.writeRequestId ?? "")).status, "success");
});

test("a stream survives any split of its bytes", async () => {
  const byteByByte = new Reverie({
    async fetch(url, init) {
      const response = await fetch(url, init);
      const bytes = [...new Uint8Array(await response.arrayBuffer())];
      const body = new ReadableStream({
        start(stream) {
          for (const byte of bytes) stream.enqueue(Uint8Array.of(byte));
          stream.close();
        },
      });
      return new Response(body, response);
    },
  });
  const text = "é\u2028😀\ndata: [DONE]";
  equal(await textOf(await byteByByte.chat.completions.stream(asking(text))), `You said: ${text}`);
});

test("a stream that breaks off is an error", async () => {
  await rejects(textOf(await chat.completions.stream(asking("Break off"))), StreamError);
});

test("a session takes turns until it is deleted", async () => {
  const { id } = await sessions.create();
  const events = await gathered(await sessions.turn(id, { input: "Hello", model }));
  equal(events.at(-1)?.name, "turn.completed");
  equal(events.map(({ delta }) => delta).join(""), "You said: Hello");
  await sessions.delete(id);
  await rejects(sessions.turn(id, { input: "Hello", model }), NotFoundError);
});

test("agents, smiths, their runs and their memory", async () => {
  const agent = await agents.create({ name: "Coach", instructions: "Be brief." });
  await agents.update(agent.id, { name: "Tutor" });
  equal((await agents.get(agent.id)).name, "Tutor");
  ok((await gathered(agents.listAll())).some(({ id }) => id === agent.id));
  const { id } = await smiths.create({ external_id: "ada", agent_id: agent.id, instructions: "Be kind." });
  equal((await smiths.update(id, { instructions: null })).instructions, "Be brief.");
  equal((await gathered(smiths.listAll({ external_id: "ada" })))[0]?.id, id);

  await smiths.memory.replace(id, "Name: Ada");
  equal((await smiths.memory.get(id)).content, "Name: Ada");
  const run = await smiths.runs.create(id, { input: "I keep bees on an allotment." });
  equal((await smiths.runs.get(id, run.id)).status, "completed");
  equal(await textOf(await smiths.runs.stream(id, { input: "Hello" })), "You said: Hello");
  equal((await gathered(smiths.runs.listAll(id, { status: "completed" }))).length, 2);
  match((await smiths.memory.recall(id, { query: "Do I keep bees?" }))[0]?.content ?? "", /bees/);
  deepEqual(await gathered(smiths.memory.observations(id)), []);
  ok((await gathered(smiths.usage(id))).some(({ kind }) => kind === "run"));
  const file = await gathered(await jobs.download((await smiths.startExport(id)).jobId));
  match(Buffer.concat(file).toString(), /allotment/);

  await smiths.delete(id);
  await agents.delete(agent.id);
  await rejects(smiths.get(id), NotFoundError);
});
