import { svg } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  activity: "M3 12h4l3-7 4 14 3-7h4",
  alert: `${RING}M12 7.5v5.5M12 16.3v.2`,
  audit: "M12 3l8 3v6c0 4.5-3.2 7.8-8 9-4.8-1.2-8-4.5-8-9V6zM9 12l2 2 4-4",
  book: "M5 19V6a2 2 0 0 1 2-2h12v13H7a2 2 0 0 0 0 4h12M9 8h6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  controls: "M4 7h9M17 7h3M4 17h3M11 17h9M13 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  graph:
    "M3 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 5.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 18.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M8 10.7l7-4M8 13.3l7 4",
  key: "M4 16a4 4 0 1 0 8 0a4 4 0 1 0-8 0M11 13l9-9M16 8l3 3",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  menu: "M4 7h16M4 12h16M4 17h16",
  minus: "M5 12h14",
  note: "M6 3h9l4 4v14H6zM9.5 11h6M9.5 15h6",
  plus: "M12 5v14M5 12h14",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l4.5 4.5",
  smith: "M4 5h16v11h-9l-4 4v-4H4zM9 10.5v.1M15 10.5v.1",
  spark: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  usage: "M5 20v-7M12 20V4M19 20V9",
  users:
    "M5.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M3 20a6 6 0 0 1 12 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18 15a6 6 0 0 1 3 5",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
