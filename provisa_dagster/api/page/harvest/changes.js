// The difference between any two snapshots.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import { go } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { capitalized, moment } from "../base/words.js";
import { choiceField } from "../forms/fields.js";
import { at, tableLink } from "./parts.js";

const TONES = { added: "good", removed: "bad", renamed: "info", retyped: "warn" };

export const changeBadge = (kind) => ui.badge(capitalized(kind), TONES[kind]);

export function driftBadges(counts) {
  const kinds = Object.keys(TONES).filter((kind) => counts[kind]);
  const badges = kinds.map((kind) => ui.badge(`${counts[kind]} ${kind}`, TONES[kind]));
  return badges.length ? h("span.badges", badges) : "None";
}

export const fromTo = ({ before, after }) =>
  before && after ? `${before} → ${after}` : (before ?? after ?? "");

/** Choosing one opens the view with `key` set to its number. */
export function snapshotChoice(label, heads, current, query, key, ...more) {
  const text = ({ number, name, taken_at }) =>
    [number, moment(taken_at).textContent, name].filter(Boolean).join(" · ");
  const choices = [...heads.map((head) => [head.number, text(head)]), ...more];
  const { element, control } = choiceField({ label }, choices, current);
  control.dataset.place = key;
  control.addEventListener("change", () => go("harvest", { ...query, [key]: control.value }));
  return element;
}

export async function changesTab({ id, heads, query }) {
  const now = Number(query.new ?? heads[0].number);
  const then = Number(query.old ?? now - 1);
  const both = { ...query, old: then, new: now };
  const row = ({ kind, table, column, guessed, ...change }) => [
    [changeBadge(kind), guessed && h("span.muted", " probably")],
    tableLink(id, table, kind === "removed" && !column ? then : now),
    column && h("code", column),
    fromTo(change),
  ];
  async function page(offset) {
    const { total, changes } = await get(at(id, "/diff"), {
      old: then,
      new: now,
      offset,
      limit: PAGE,
    });
    return { total, rows: changes.map(row) };
  }
  return [
    h(
      "div.fields",
      snapshotChoice("From snapshot", heads, then, both, "old", [0, "Nothing"]),
      snapshotChoice("To snapshot", heads, now, both, "new"),
    ),
    await pagedTable(
      "Changes",
      ["Change", "Table", "Column", "Detail"],
      page,
      ui.empty("No table or column was added, removed, renamed or retyped"),
    ),
  ];
}
