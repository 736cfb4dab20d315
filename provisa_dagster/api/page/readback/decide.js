// Accepting and locking, each after showing what will follow.

import { send } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { refresh } from "../base/route.js";
import { badge, bullets, notice, toast } from "../base/widgets.js";
import { capitalized, count } from "../base/words.js";

export const subjectOf = ({ field, column }) =>
  h("span", `${capitalized(field)} of `, column === null ? "the table" : h("code", column));

export const disclosures = ({ flows }) =>
  flows
    .filter((each) => each.discloses.length)
    .map((each) => `It names ${each.discloses.join(", ")}, withheld from ${each.catalog}.`);

export async function accept({ catalog, table, locked, changes }, chosen) {
  const lock = h("input", { type: "checkbox" });
  const disclosed = chosen.flatMap((change) =>
    disclosures(change).map((text) => [subjectOf(change.value), ": ", text]),
  );
  const left = changes.filter((e) => e.value.field === "description" && !chosen.includes(e));
  const content = [
    receivers(catalog, chosen),
    disclosed.length > 0 && notice("warn", "This gives away withheld names", bullets(disclosed)),
    !locked && h("label.tick", lock, `Also lock the table to ${catalog}`),
    !locked &&
      left.length > 0 &&
      h(
        "p.muted",
        `Without a lock, the next publish overwrites ${count(left.length, "other description")} there.`,
      ),
  ];
  const agree = disclosed.length ? ["Accept and disclose", "danger"] : ["Accept"];
  if (!(await confirmed(`Accept ${count(chosen.length, "value")}?`, content, ...agree))) return;
  await send("POST", "/admin/readback/accept", {
    catalog,
    table,
    changes: chosen.map((each) => each.id),
    lock: lock.checked,
    allow_disclosure: disclosed.length > 0,
  });
  toast(`Accepted ${count(chosen.length, "value")}.`);
  refresh();
}

export async function setLock(catalog, table, locked) {
  const loss = `The next publish overwrites its descriptions in ${catalog} that were not accepted.`;
  if (!locked && !(await confirmed(`Unlock ${table}?`, h("p", loss), "Unlock", "danger"))) return;
  await send("POST", `/admin/readback/${locked ? "lock" : "unlock"}`, { catalog, table });
  toast(locked ? `Its descriptions in ${catalog} are no longer overwritten.` : "Unlocked.");
  refresh();
}

function receivers(source, chosen) {
  const byCatalog = new Map();
  for (const flow of chosen.flatMap((each) => each.flows))
    byCatalog.set(flow.catalog, [...(byCatalog.get(flow.catalog) ?? []), flow]);
  if (!byCatalog.size) return h("p", "No other catalog gets any of this.");
  const lines = [...byCatalog].map(([catalog, flows]) => [
    h("strong", catalog),
    " (role ",
    h("code", flows[0].role),
    `): ${count(flows.length, "value")}`,
    flows.some((each) => each.held_by_lock) && "; descriptions only once unlocked there",
    flows[0].narrower && [" ", badge(`Sees less than ${source}`, "warn")],
  ]);
  return [h("p", "The next publish sends them on, as written, to:"), bullets(lines)];
}
