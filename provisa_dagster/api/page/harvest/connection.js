// One connection: its snapshots, its drift, its inventory, and how well it is covered.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { linkTo } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { extract, reporting } from "./actions.js";
import { changesTab } from "./changes.js";
import { checksTab } from "./checks.js";
import { coverageTab } from "./coverage.js";
import { at, backTo, writes } from "./parts.js";
import { inventoryTab, snapshotTab } from "./snapshot.js";
import { tableView } from "./table.js";

const TABS = {
  tables: ["Tables", snapshotTab],
  changes: ["Changes", changesTab],
  inventory: ["Inventory", inventoryTab],
  checks: ["Checks", checksTab],
  coverage: ["Coverage", coverageTab],
};

export async function connectionView(identity, query) {
  const { connection: id } = query;
  if (query.name) return tableView(query);
  const heads = await get(at(id, "/snapshots"), { limit: 500 });
  const outcome = h("div.stack", { "aria-live": "polite" });
  const now =
    writes(identity) && reporting(outcome, "Extract now", "Nothing was saved", () => extract(id));
  const top = [backTo("Harvest"), ui.heading(id, null, now), outcome];
  if (!heads.length) return [top, ui.empty("Nothing has been extracted from it yet")];
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : "tables";
  const links = Object.entries(TABS).map(([key, [text]]) => [
    key,
    text,
    linkTo("harvest", { connection: id, tab: key }),
  ]);
  return [
    top,
    h("nav.tabs", { "aria-label": `Views of ${id}` }, ui.tabs(links, tab, { keepFocus: true })),
    await TABS[tab][1]({ identity, id, heads, query }),
  ];
}
