// Numbers, times, keys and the server's messages, as a person reads them.

import { h } from "./dom.js";

const SPELLINGS = { api: "API", aws: "AWS", ca: "CA", gcp: "GCP", id: "ID", json: "JSON", url: "URL" };
const DATE = { dateStyle: "medium", timeStyle: "short" };

export function count(number, noun) {
  const plural = noun.replace(/([^aeiou])y$/, "$1ie").replace(/(s|ch|x)$/, "$1e");
  return `${number.toLocaleString()} ${number === 1 ? noun : `${plural}s`}`;
}

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function labelOf(key) {
  const words = key.split("_").map((word) => (Object.hasOwn(SPELLINGS, word) ? SPELLINGS[word] : word));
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
