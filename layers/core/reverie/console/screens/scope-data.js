// Exporting and erasing one scope.

import { call } from "../lib/api.js";
import { ask, toast, typedConfirmation } from "../lib/dialogs.js";
import { h, stored } from "../lib/dom.js";
import { counted, fromField, moment } from "../lib/format.js";
import { button, field, form, panel } from "../lib/widgets.js";
import { exporter, jobTracker } from "./job-parts.js";

/** @param {import("../lib/scope.js").Scope} scope */
export default function scopeData(scope) {
  const part = scope.namespace ? "this namespace" : "this scope";
  const before = h("input", { type: "datetime-local" });
  const tracker = jobTracker(scope.recount);

  function confirm() {
    const instant = fromField(before.value);
    const what = [
      instant ? `Every memory from before ${moment(instant)}` : "Every memory",
      scope.namespace ? [" in the namespace “", stored(scope.namespace), "”"] : " in all namespaces",
      " is deleted, with the entities that only they support. This cannot be undone.",
    ];
    ask({
      title: `Erase ${instant ? "part of " : ""}${part}?`,
      body: [h("p", "muted", what), typedConfirmation(scope.key)],
      action: "Erase",
      isDangerous: true,
      async act() {
        const { forgotten, jobId } = await call("POST", "memory/forget", {
          ...scope.address,
          before: instant,
        });
        if (jobId) tracker.follow(jobId);
        toast(
          jobId
            ? "Forgotten. A job is deleting the rows."
            : `Forgot ${counted(forgotten, "memory", "memories")}`,
        );
        scope.recount();
      },
    });
  }

  return h(
    "div",
    "columns halves",
    panel(
      "Export",
      `All of ${part} as JSON Lines, with superseded facts and the graph. The file is kept for a day, and \`reverie import\` reads it back.`,
      exporter("Export to a file", "memory/exports", scope.address),
    ),
    panel(
      "Erase",
      "What is erased stops being recalled at once, and is then deleted for good. Exports that hold it are cancelled.",
      form(
        "row bottom",
        confirm,
        field("Only from before (optional)", before),
        button("Erase…", { type: "submit", kind: "danger" }),
      ),
      tracker.element,
    ),
  );
}
