import { h } from "./dom.js";

export const DAY_MS = 86_400_000;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
];
const relative = new Intl.RelativeTimeFormat("en");

/** @param {number} value */
export const number = (value) => value.toLocaleString();

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** @param {string | number} instant */
export const day = (instant) => new Date(instant).toLocaleDateString(undefined, { dateStyle: "medium" });

/** @param {string | number} instant */
export function moment(instant) {
  return new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} instant */
export function ago(instant) {
  const ahead = Date.parse(instant) - Date.now();
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  const text = unit ? relative.format(Math.round(ahead / unit[1]), unit[0]) : "just now";
  return h("time", { datetime: instant, title: moment(instant) }, text);
}

/**
 * An instant as the value of a `datetime-local` field, to the minute.
 * @param {string | number} instant
 */
export function toField(instant) {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * The instant in a `datetime-local` field, if it holds one.
 * @param {string} value
 */
export const fromField = (value) => (value ? new Date(value).toISOString() : undefined);

/**
 * `works_at` and `sameDay` as plain words.
 * @param {string} name
 */
export const words = (name) => name.replace(/[_.]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();

/** @param {string} name */
export const heading = (name) => words(name).replace(/^./, (first) => first.toUpperCase());
