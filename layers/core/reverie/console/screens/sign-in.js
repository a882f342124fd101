import { saveKey } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brand } from "../lib/frame.js";
import { button, field, form } from "../lib/widgets.js";

/**
 * @param {() => unknown} proceed
 * @param {string} [problem]
 */
export function signIn(proceed, problem) {
  const key = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    placeholder: "rvk_…",
    pattern: "\\s*[!-~]+\\s*",
    title: "A key has no spaces or accented letters.",
  });
  const submit = () => {
    saveKey(key.value.trim());
    proceed();
  };
  return h(
    "main",
    "gate",
    brand(),
    form(
      "card panel",
      submit,
      h(
        "header",
        {},
        h("h1", {}, "Sign in to the console"),
        h("p", "muted", "See and steer what your application remembers."),
      ),
      field("Project key", key, "`reverie serve` prints one, and `reverie keys add` makes another."),
      h("p", { class: "problem", role: "alert" }, problem),
      button("Sign in", { type: "submit", kind: "primary" }),
    ),
    h(
      "p",
      "hint",
      "The key stays in this tab until you close it. ",
      h("a", { href: "docs" }, "API reference"),
    ),
  );
}
