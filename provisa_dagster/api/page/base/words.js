// Numbers, times, keys and the server's messages, as a person reads them.

import { h } from "./dom.js";

const SPELLINGS = {
  api: "API",
  aws: "AWS",
  ca: "CA",
  datazone: "DataZone",
  gcp: "GCP",
  id: "ID",
  json: "JSON",
  url: "URL",
};
const DATE = { dateStyle: "medium", timeStyle: "short" };

export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

export const total = (counts) => Object.values(counts).reduce((sum, number) => sum + number, 0);

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function labelOf(key) {
  const words = key
    .split("_")
    .map((word) => (Object.hasOwn(SPELLINGS, word) ? SPELLINGS[word] : word));
  return capitalized(words.join(" ").replace(/ seconds$/, " (seconds)"));
}

export function sentence(message) {
  return /[.!?]$/.test(message) ? capitalized(message) : `${capitalized(message)}.`;
}

/** What stands between backticks is set as code. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
}

export function moment(iso, options = DATE) {
  return h("time", { datetime: iso, title: iso }, new Date(iso).toLocaleString(undefined, options));
}
