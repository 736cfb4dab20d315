// The pieces that views are made of. A tone is `good`, `warn`, `bad`, `info` or `plain`.

import { fill, h } from "./dom.js";
import { refresh } from "./route.js";
import { prose, sentence } from "./words.js";

const TOAST_MS = 5000;
let toastTimer;

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const actions = (...buttons) => h("div.actions", buttons);
export const waiting = (text = "Loading…") => h("p.waiting", { role: "status" }, text);
export const empty = (title, ...rest) => h("div.empty", h("h2", title), rest);
export const bullets = (items) =>
  items.length > 0 &&
  h(
    "ul.bullets",
    items.map((e) => h("li", e)),
  );

export function heading(title, summary, ...buttons) {
  const text = h("div", h("h1", { tabindex: -1 }, title), summary && h("p.muted", summary));
  return h("header.heading", text, actions(buttons));
}

export function card(title, ...content) {
  return h("section.card", h("h2", title), content);
}

export function notice(tone, title, ...content) {
  const role = tone === "bad" && "alert";
  return h(`div.notice.${tone}`, { role }, h("strong", title), content);
}

export function folded(summary, ...content) {
  return h("details", h("summary", summary), h("div.stack", content));
}

export function tabs(links, current, { keepFocus = false } = {}) {
  return links.map(([key, text, href]) =>
    h(
      "a",
      { href, "aria-current": key === current && "page", "data-place": keepFocus && key },
      text,
    ),
  );
}

/** Pairs of a name and a value. One with no value is left out. */
export function facts(pairs, look = "facts") {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(
    `dl.${look}`,
    given.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

export const tableRow = (cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", cell)),
  );

export function table(label, headings, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  const grid = h("table", { "aria-label": label }, head, h("tbody", rows.map(tableRow)));
  return h("div.scrolls", grid);
}

/** Runs `work` once at a time. The control is not disabled, since that would lose the focus. */
export async function whileBusy(control, work) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = null;
  }
}

export function button(text, work, { look = "plain", ...attributes } = {}) {
  const onclick = () => whileBusy(element, work).catch((error) => toast(sentence(error.message)));
  const element = h(`button.button.${look}`, { type: "button", onclick, ...attributes }, text);
  return element;
}

export function toast(text) {
  const element = fill(document.getElementById("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MS);
}

export function faultList(faults) {
  return bullets(
    faults.map(({ place, field, message }) => [
      place && `${place}: `,
      field && [h("code", field), ": "],
      prose(message),
    ]),
  );
}

export function failure(title, error, ...more) {
  if (!("status" in error)) console.error(error);
  const { problems = [], message } = error;
  return notice("bad", title, faultList(problems) || h("p", prose(sentence(message))), more);
}

/** Fills `element` with what `load` gives. Only the latest call's answer is shown. */
export async function show(element, load, retry = () => show(element, load)) {
  const turn = (element.turn = Symbol());
  const slow = setTimeout(() => element.turn === turn && fill(element, waiting()), 200);
  const content = await load().catch((error) =>
    failure("This could not be loaded", error, actions(button("Try again", retry))),
  );
  clearTimeout(slow);
  if (element.turn === turn) fill(element, content);
}

export function loaded(load) {
  const element = h("div.stack");
  show(element, load);
  return element;
}

export function settingsNotices(identity, problems) {
  return [
    identity.read_only &&
      notice("info", "Settings are read-only here", h("p", "Change them in their file.")),
    problems.length > 0 &&
      notice(
        "bad",
        "Nothing is published until these are mended",
        faultList(problems),
        actions(button("Check again", refresh)),
      ),
  ];
}

export function hidesNotice(keys) {
  const named = keys.map((key) => `\`${key}\``).join(", ");
  const text = `The file has another value for ${named}. Reset to follow the file again.`;
  return keys.length > 0 && notice("info", "A saved value hides the file's", h("p", prose(text)));
}
