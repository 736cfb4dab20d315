// The audit log: who changed which setting, or published, and when.

import { get } from "./base/api.js";
import { h } from "./base/dom.js";
import { PAGE } from "./base/paging.js";
import { actions, button, empty, heading, table, tableRow } from "./base/widgets.js";
import { labelOf, moment } from "./base/words.js";

const ACTIONS = {
  "catalog.save": "Saved the catalog",
  "catalog.remove": "Removed the catalog",
  "catalog.reset": "Reset the catalog",
  "connection.save": "Saved the connection",
  "connection.remove": "Removed the connection",
  "connection.reset": "Reset the connection",
  "harvest.extract": "Extracted from",
  "harvest.check": "Ran the checks of",
  "harvest.promote": "Promoted tables to the source",
  "harvest.approve": "Approved",
  "export.save": "Saved the export",
  "export.reset": "Reset the export",
  publish: "Published",
  retire: "Retired",
  "model.changed": "Reported a changed model",
  "readback.accept": "Accepted values for",
  "readback.undo": "Undid values of",
  "readback.lock": "Locked",
  "readback.unlock": "Unlocked",
  "quality.forget": "Forgot the check",
  "token.create": "Created the token",
  "token.revoke": "Revoked the token",
  "keys.rotate": "Rotated the key",
};

export async function auditView() {
  const page = (before) => get("/admin/audit", { limit: PAGE, before });
  const title = heading("Audit log", "Who changed which setting, or published. Newest first.");
  let entries = await page();
  if (!entries.length)
    return [
      title,
      empty("Nothing has happened yet", h("p", "Saves and publishes will be listed here.")),
    ];
  const log = table("Audit log", ["When", "Who", "What"], entries.map(row));
  async function showOlder() {
    entries = await page(entries.at(-1).id);
    log.querySelector("tbody").append(...entries.map(row).map(tableRow));
    older.hidden = entries.length < PAGE;
  }
  const older = button("Show older", showOlder, { hidden: entries.length < PAGE });
  return [title, log, actions(older)];
}

function row({ at, actor, action, subject, changes, detail }) {
  const details = Object.entries(detail).filter(([key, value]) => value && key !== "revision");
  return [
    moment(at),
    actor,
    [
      h("strong", ACTIONS[action] ?? action, subject && ` ${subject}`),
      changes.map((change) => h("p.muted", h("code", change.setting), " ", difference(change))),
      details.map(([key, value]) => h("p.muted", `${labelOf(key)}: ${spelt(value)}`)),
    ],
  ];
}

function difference({ before, after }) {
  if (before === null) return spelt(after);
  if (!Array.isArray(before) || !Array.isArray(after)) return `${spelt(before)} → ${spelt(after)}`;
  const [then, now] = [before, after].map((list) => list.map(spelt));
  const lost = then.filter((each) => !now.includes(each)).map((each) => `lost ${each}`);
  const gained = now.filter((each) => !then.includes(each)).map((each) => `gained ${each}`);
  return [...lost, ...gained].join(", ") || "reordered";
}

function spelt(value) {
  if (value === null) return "not set";
  if (Array.isArray(value)) return value.map(spelt).join(", ") || "none";
  if (typeof value !== "object") return String(value);
  return `(${Object.entries(value)
    .map(([key, each]) => `${key}: ${spelt(each)}`)
    .join(", ")})`;
}
