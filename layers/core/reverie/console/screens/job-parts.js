// Showing a job, and starting one and following it to its end.

import { call, path } from "../lib/api.js";
import { ask, attempt, typedConfirmation } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { counted, number, words } from "../lib/format.js";
import { live } from "../lib/states.js";
import { badge, button } from "../lib/widgets.js";

/** @param {Status} status */
export function statusBadge(status) {
  if (status === "pending") return badge("In progress", "accent");
  return status === "success" ? badge("Done", "good") : badge("Failed", "bad");
}

/** @param {Job} job */
export function outcome({ error, count, counts }) {
  if (error) return h("span", "problem", error);
  const parts = Object.entries(counts).filter(([, amount]) => amount);
  const detail = parts.map(([source, amount]) => `${words(source)} ${number(amount)}`).join(", ");
  return [counted(count, "record"), parts.length > 1 && h("span", "muted", ` (${detail})`)];
}

/** @param {Job} job */
export function downloadButton({ jobId, downloadUrl }) {
  if (!downloadUrl) return null;
  const download = button("Download", { icon: "download" });
  // A link lasts minutes, and a page may stay open for longer.
  const { run, problem } = attempt(download, async () => {
    /** @type {Job} */
    const fresh = await call("GET", path`memory/jobs/${jobId}`);
    if (!fresh.downloadUrl) throw new Error("The file is gone. Export again.");
    h("a", { href: fresh.downloadUrl, download: true }).click();
  });
  download.onclick = run;
  return [download, problem];
}

/**
 * A place that shows the last job started from it.
 * @param {() => unknown} [whenEnded]
 */
export function jobTracker(whenEnded) {
  const element = h("div", { class: "tracker", role: "status" });

  /** @param {string} jobId */
  function follow(jobId) {
    const region = live(async (pollAgain) => {
      /** @type {Job} */
      const job = await call("GET", path`memory/jobs/${jobId}`);
      if (job.status === "pending") pollAgain();
      else whenEnded?.();
      return h("div", "row", statusBadge(job.status), h("p", "grow", outcome(job)), downloadButton(job));
    });
    fill(element, region.element);
  }

  return { element, follow };
}

/**
 * A button that starts an export, and below it how the export is going.
 * @param {string} label
 * @param {string} route
 * @param {object} request
 */
export function exporter(label, route, request) {
  const tracker = jobTracker();
  const start = button(label, { icon: "download" });
  const { run, problem } = attempt(start, async () =>
    tracker.follow((await call("POST", route, request)).jobId),
  );
  start.onclick = run;
  return [h("div", {}, start), problem, tracker.element];
}

/**
 * @param {string} userId
 * @param {(jobId: string) => unknown} follow
 */
export function erasePerson(userId, follow) {
  const scope =
    "Their own memories, what they wrote in sessions and shared scopes, their smiths and their tokens all go.";
  ask({
    title: "Erase this person everywhere?",
    body: [h("p", "muted", `${scope} This cannot be undone.`), typedConfirmation(userId)],
    action: "Erase",
    isDangerous: true,
    act: async () => follow((await call("POST", "memory/people/forget", { userId })).jobId),
  });
}
