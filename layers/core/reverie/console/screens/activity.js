import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago, counted, heading, number } from "../lib/format.js";
import { link } from "../lib/places.js";
import { kindLabel } from "../lib/scope.js";
import { empty, paged } from "../lib/states.js";
import { button, pageHeader, select, table, tabs } from "../lib/widgets.js";
import { downloadButton, outcome, statusBadge } from "./job-parts.js";

/** @type {Record<string, string>} */
const JOB_NAMES = {
  reembed: "Re-embedding",
  reschedule: "Change of retention",
  person_forget: "Erasure of a person",
  person_export: "Export of a person",
};
const STATUSES = Object.entries({
  "": "Any status",
  pending: "In progress",
  success: "Done",
  error: "Failed",
});

/** @param {import("../lib/places.js").Params} params */
export default function activity({ tab }) {
  const status = select(STATUSES, "", { "aria-label": "Status", onchange: () => list.restart() });
  const list = tab === "jobs" ? jobs() : receipts(status);
  return h(
    "div",
    "page",
    pageHeader(
      "Receipts & jobs",
      "Work that goes on after a reply is sent.",
      tab !== "jobs" && status,
      button("Refresh", { onclick: list.reload }),
    ),
    tabs([
      ["Receipts", link("activity"), tab !== "jobs"],
      ["Jobs", link("activity", { tab: "jobs" }), tab === "jobs"],
    ]),
    list.element,
  );
}

/** @param {HTMLSelectElement} status */
function receipts(status) {
  /** @param {Receipt} receipt */
  function result({ status, extracted, written, error, message }) {
    if (status === "error") return [h("span", "problem", message), " ", h("code", "muted", error)];
    return status === "success" && `${counted(extracted ?? 0, "fact")} found, ${number(written ?? 0)} stored`;
  }
  return paged(
    (cursor) => call("GET", "memory/writes", { status: status.value, cursor, limit: 25 }),
    (/** @type {Receipt[]} */ rows, pollAgain) => {
      if (rows.some((row) => row.status === "pending")) pollAgain();
      return table(rows, [
        ["Status", (row) => statusBadge(row.status)],
        ["Result", result, "wide"],
        ["Scope", (row) => kindLabel(row.scope)],
        ["Request", (row) => h("code", {}, row.requestId)],
        ["Queued", (row) => ago(row.createdAt), "number"],
      ]);
    },
    () =>
      empty(
        "activity",
        status.value ? "No receipts with that status" : "No receipts in the last seven days",
        "A chat with `memory`, or a `remember` with `async`, leaves a receipt that says what was stored.",
      ),
  );
}

function jobs() {
  return paged(
    (cursor) => call("GET", "memory/jobs", { cursor, limit: 25 }),
    (/** @type {Job[]} */ rows, pollAgain) => {
      if (rows.some((row) => row.status === "pending")) pollAgain();
      return table(rows, [
        ["Status", (job) => statusBadge(job.status)],
        ["Job", (job) => h("span", { title: job.jobId }, JOB_NAMES[job.kind] ?? heading(job.kind))],
        ["Result", outcome, "wide"],
        ["Started", (job) => ago(job.createdAt)],
        ["File", (job) => downloadButton(job) ?? h("span", "muted", "–"), "number"],
      ]);
    },
    () =>
      empty(
        "activity",
        "No jobs in the last 30 days",
        "Exports, large erasures and re-embedding run as jobs.",
      ),
  );
}
