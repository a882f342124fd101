// Signs in, then shows the screen that the URL's fragment names.

import { ApiError, call, savedKey, saveKey } from "./api.js";
import { toasts } from "./dialogs.js";
import { fill, h, stored } from "./dom.js";
import { brand, frame, sidebarItem } from "./frame.js";
import { here, link } from "./places.js";
import { empty, failed, skeleton } from "./states.js";
import { badge } from "./widgets.js";

/** @typedef {() => Promise<{ default: (params: import("./places.js").Params, project: Project) => Node | Promise<Node> }>} Screen */

// A screen is fetched when it is first shown.
/** @type {[group: string, items: [name: string, label: string, icon: import("./icons.js").IconName, Screen][]][]} */
const MENU = [
  [
    "Memory",
    [
      ["scopes", "Users & scopes", "users", () => import("../screens/scopes.js")],
      ["smiths", "Smiths", "smith", () => import("../screens/smiths.js")],
      ["export", "Export", "download", () => import("../screens/export.js")],
    ],
  ],
  [
    "Operations",
    [
      ["activity", "Receipts & jobs", "activity", () => import("../screens/activity.js")],
      ["usage", "Usage", "usage", () => import("../screens/usage.js")],
      ["audit", "Audit log", "audit", () => import("../screens/audit.js")],
    ],
  ],
  [
    "Project",
    [
      ["controls", "Controls", "controls", () => import("../screens/controls.js")],
      ["keys", "Keys", "key", () => import("../screens/keys.js")],
    ],
  ],
];
/** @type {Map<string, Screen>} */
const SCREENS = new Map(MENU.flatMap(([, items]) => items.map(([name, , , screen]) => [name, screen])));
SCREENS.set("scopes/open", () => import("../screens/scope.js"));
SCREENS.set("smiths/open", () => import("../screens/smith.js"));

/** @type {{ project: Project, main: HTMLElement } | null} */
let session = null;
let lastTurn = 0;

async function start() {
  session = null;
  if (!savedKey()) return askForKey();
  fill(document.body, h("main", "gate", brand(), skeleton()));
  try {
    enter(await call("GET", "tenant/project"));
  } catch (error) {
    const status = error instanceof ApiError ? error.status : 0;
    if (status === 403) askForKey("The console needs a project key or an admin token.");
    else if (status !== 401) fill(document.body, h("main", "gate", failed(error, start)));
  }
}

/** @param {string} [problem] */
async function askForKey(problem) {
  session = null;
  saveKey(null);
  document.title = "Sign in · Reverie";
  const { signIn } = await import("../screens/sign-in.js");
  fill(document.body, signIn(start, problem));
  document.querySelector("input")?.focus();
}

/** @param {Project} project */
function enter(project) {
  const groups = MENU.map(([group, items]) => [
    h("p", "group", group),
    items.map(([name, label, icon]) => sidebarItem(icon, label, link(name))),
  ]);
  const signOut = () => {
    saveKey(null);
    location.replace("console");
  };
  const { element, main } = frame(
    [h("div", "project", stored(project.name), badge(project.tier)), groups],
    [sidebarItem("book", "API reference", "docs"), sidebarItem("leave", "Sign out", signOut)],
  );
  session = { project, main };
  fill(document.body, element, toasts);
  show();
}

async function show() {
  if (!session) return;
  const { project, main } = session;
  const { screen, params } = here();
  const name = screen || "scopes";
  const turn = ++lastTurn;
  main.ariaBusy = "true";
  const page = await (SCREENS.get(name)?.() ?? Promise.resolve({ default: noSuchScreen }))
    .then((module) => module.default(params, project))
    .catch((error) => failed(error, () => location.reload()));
  if (turn !== lastTurn) return;
  main.ariaBusy = null;

  const wasInTabs = document.activeElement?.closest(".tabs");
  const isFirst = !main.hasChildNodes();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(main, page);
  for (const item of document.querySelectorAll(".sidebar nav a")) {
    item.ariaCurrent = item.getAttribute("href") === link(name.split("/")[0] ?? "") ? "page" : null;
  }
  // The section's name, since a heading may be a user's id and titles stay in the browser's history.
  document.title = `${document.querySelector(".sidebar [aria-current]")?.textContent ?? "Console"} · Reverie`;
  main.querySelector(".tabs [aria-current]")?.scrollIntoView({ inline: "center" });
  scrollTo(0, 0);
  const focused = main.querySelector(wasInTabs ? ".tabs [aria-current]" : "h1");
  if (!isFirst) (focused instanceof HTMLElement ? focused : main).focus();
}

function noSuchScreen() {
  return empty(
    "search",
    "There is no such page",
    "The link may be old.",
    h("a", { href: link("") }, "Go to the start"),
  );
}

// `reverie serve` prints a link with the key in its fragment. It leaves the address bar at once.
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key || !location.hash.startsWith("#key=")) return false;
  saveKey(key);
  history.replaceState(null, "", link(""));
  return true;
}

addEventListener("hashchange", () => (takeKeyFromLink() ? start() : show()));
addEventListener("keyrefused", (event) => askForKey(/** @type {CustomEvent<string>} */ (event).detail));
takeKeyFromLink();
start();
