// Before a save: what each target would newly show, and no longer show.

import { send } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { badge, bullets } from "../base/widgets.js";
import { count } from "../base/words.js";

/** Resolves to whether to save. A draft that a save would refuse is refused here. */
export async function reviewed(draft) {
  const { targets } = await send("POST", "/admin/preview", draft);
  const moved = targets.filter(
    (each) => each.widens.total || each.narrows.total || each.before?.role !== each.after?.role,
  );
  const content = moved.length
    ? [
        h("p.muted", "While the export is enabled, a save is published within seconds."),
        moved.map(change),
      ]
    : h("p", "Every target gets the same tables and columns as now.");
  return confirmed("Review before saving", content, "Confirm and save");
}

export function shifts(title, tone, { total, first }) {
  if (!total) return null;
  const lines = first.map(({ asset, message }) => [h("code", asset), ` ${message}`]);
  if (total > first.length) lines.push(`and ${(total - first.length).toLocaleString()} more`);
  return h("div.shifts", h("h4", title, badge(total.toLocaleString(), tone)), bullets(lines));
}

function change({ catalog, before, after, widens, narrows }) {
  return h(
    "section.card",
    h("h3", catalog, !before && badge("New target", "info"), !after && badge("Removed", "warn")),
    before && h("p", h("span.muted", "Now: "), size(before)),
    after
      ? h("p", h("span.muted", "After saving: "), size(after))
      : h("p", "It is no longer updated. What was published there stays."),
    shifts("Newly shown", "warn", widens),
    shifts("No longer shown", "plain", narrows),
  );
}

function size({ role, tables, columns }) {
  if (!role) return "no role, so nothing is sent";
  return [`${count(tables, "table")} and ${count(columns, "column")}, as `, h("code", role)];
}
