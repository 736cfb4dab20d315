// Promoting a snapshot's tables to drafts, after a look at what that would change.

import { send } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { go } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { prose } from "../base/words.js";
import { switchField, textField } from "../forms/fields.js";
import { reporting } from "./actions.js";

const MOST_LISTED = 12;

export const listed = (text) =>
  text
    ?.split(",")
    .map((each) => each.trim())
    .filter(Boolean);

/** A title with its count, and the first few names. */
export function names(title, tone, all) {
  const lines = all.slice(0, MOST_LISTED).map((name) => h("code", name));
  if (all.length > MOST_LISTED)
    lines.push(`and ${(all.length - MOST_LISTED).toLocaleString()} more`);
  const heading = h("h4", title, ui.badge(all.length.toLocaleString(), tone));
  return all.length > 0 && h("div.shifts", heading, ui.bullets(lines));
}

export const cautions = (warnings) =>
  ui.bullets(warnings.map(({ asset, message }) => [h("code", asset), " ", prose(message)]));

export function promoteCard(connection, snapshot) {
  const tables = textField({
    label: "Tables",
    help: "Such as `orders, sales.*`. Leave it empty for all.",
  });
  const prune = switchField({ label: "Remove what is no longer in the source" });
  const outcome = h("div.stack", { "aria-live": "polite" });

  async function promote() {
    const asked = { connection, snapshot, tables: listed(tables.read()), prune: prune.read() };
    const plan = await send("POST", "/admin/drafts/promote", { ...asked, dry_run: true });
    const changes = [
      names("New drafts", "good", plan.tables),
      names("New columns", "good", plan.columns),
      names("Relationships", "good", plan.relationships),
      names("Updated from the source", "info", plan.updated),
      asked.prune && names("Removed", "bad", plan.gone),
    ];
    const remarks = [
      !asked.prune && names("No longer in the source, and kept", "warn", plan.gone),
      cautions(plan.warnings),
    ];
    if (!changes.some(Boolean)) return ui.notice("info", "The model has all this already", remarks);
    if (!(await confirmed("Promote to the model?", [changes, remarks], "Promote"))) return;
    await send("POST", "/admin/drafts/promote", asked);
    ui.toast("Promoted.");
    go("harvest", { tab: "drafts" });
  }

  return ui.card(
    "Promote to the model",
    h("p.muted", "New tables and columns are served to nobody until they are approved."),
    h("div.fields", tables.element),
    prune.element,
    ui.actions(reporting(outcome, "Promote…", "Nothing was promoted", promote, "primary")),
    outcome,
  );
}
