import { call } from "../lib/api.js";
import { ask, toast } from "../lib/dialogs.js";
import { h, stored } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { empty, live } from "../lib/states.js";
import { button, meter, select, table } from "../lib/widgets.js";

/** @import { Scope } from "../lib/scope.js" */

/** @param {Scope} scope */
export default function suggestions(scope) {
  const periods = [0, 30, 60, 90, 180, 365].map(
    (days) => /** @type {const} */ ([String(days), days ? `Unused for ${days} days` : "Unused for any time"]),
  );
  const idle = select(periods, "60", { "aria-label": "Least time unused", onchange: () => region.reload() });
  const region = live(async () => {
    /** @type {{ suggestions: Suggestion[], evaluated: number }} */
    const reply = await call("GET", "memory/forget-suggestions", {
      ...scope.address,
      minIdleDays: idle.value,
      limit: 100,
    });
    if (reply.suggestions.length) return chooser(scope, reply.suggestions, region.reload);
    const looked = counted(reply.evaluated, "fact");
    return empty(
      "check",
      "Nothing to tidy",
      `Of ${looked} looked at, none is both weak and unused for that long.`,
    );
  }, "card");
  const about =
    "Facts that matter little and are seldom recalled, weakest first. Nothing goes until you choose it.";
  return h("div", "stack", h("div", "toolbar", h("p", "grow muted", about), idle), region.element);
}

/**
 * @param {Scope} scope
 * @param {Suggestion[]} weak
 * @param {() => unknown} reload
 */
function chooser(scope, weak, reload) {
  const rows = weak.map((each) => ({ ...each, box: h("input", { type: "checkbox", onchange: update }) }));
  const chosen = () => rows.filter(({ box }) => box.checked).map(({ id }) => id);
  const all = h("input", { type: "checkbox" });
  const forget = button("Forget selected", { kind: "danger", disabled: true, onclick: confirm });

  all.onchange = () => {
    for (const { box } of rows) box.checked = all.checked;
    update();
  };

  function update() {
    const count = chosen().length;
    all.checked = count === rows.length;
    all.indeterminate = count > 0 && !all.checked;
    forget.disabled = !count;
  }

  function confirm() {
    const ids = chosen();
    const what = counted(ids.length, "memory", "memories");
    ask({
      title: `Forget ${what}?`,
      body: h(
        "p",
        "muted",
        "Earlier versions and the kept messages they came from go too. This cannot be undone.",
      ),
      action: "Forget",
      isDangerous: true,
      async act() {
        await call("POST", "memory/forget", { ...scope.address, ids });
        toast(`Forgot ${what}`);
        scope.recount();
        reload();
      },
    });
  }

  return [
    h("header", "card-header spread", h("label", "check", all, `Select all ${rows.length}`), forget),
    table(rows, [
      ["Memory", (row) => h("label", "check", row.box, h("span", "clamped", stored(row.content))), "wide"],
      [
        "Strength",
        (row) => h("div", "score", row.strength.toFixed(2), meter(row.strength, "Strength", "warning")),
        "number",
      ],
      ["Importance", (row) => row.importance.toFixed(2), "number"],
      ["Unused", (row) => counted(row.idleDays, "day"), "number"],
    ]),
  ];
}
