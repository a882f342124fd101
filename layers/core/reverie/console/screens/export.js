import { call } from "../lib/api.js";
import { attempt } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { link } from "../lib/places.js";
import { button, field, form, pageHeader, panel } from "../lib/widgets.js";
import { erasePerson, exporter, jobTracker } from "./job-parts.js";

export default function exportPage() {
  const earlier = h("a", { class: "button", href: link("activity", { tab: "jobs" }) }, "Earlier exports");
  return h(
    "div",
    "page narrow",
    pageHeader("Export", "Take memories out as JSON Lines. A file is kept for a day.", earlier),
    panel(
      "The whole project",
      "Every scope, with superseded facts and the graph. `reverie import` reads the file back.",
      exporter("Export the project", "memory/exports", { all: true }),
    ),
    person(),
    h(
      "p",
      "muted",
      "To export a single scope, open it under ",
      h("a", { href: link("scopes") }, "Users & scopes"),
      ".",
    ),
  );
}

function person() {
  const userId = h("input", { required: true, maxlength: 256, pattern: ".*\\S.*" });
  const tracker = jobTracker();
  const start = button("Export their data", { type: "submit", icon: "download" });
  const { run, problem } = attempt(start, async () => {
    tracker.follow((await call("POST", "memory/people/export", { userId: userId.value })).jobId);
  });
  const onclick = () => userId.reportValidity() && erasePerson(userId.value.trim(), tracker.follow);
  return panel(
    "One person",
    "For an access or erasure request: their own memories, what they wrote in sessions and shared scopes, and their smiths.",
    form(
      "row bottom",
      run,
      h("div", "grow roomy", field("User id", userId)),
      start,
      button("Erase their data", { icon: "trash", onclick }),
    ),
    problem,
    tracker.element,
  );
}
