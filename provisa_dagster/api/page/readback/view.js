// Read-back: find a table to pull, and see what was accepted, locked or called sensitive.

import { get, path } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, afterTyping, pagedTable } from "../base/paging.js";
import { linkTo } from "../base/route.js";
import { badge, empty, heading, show, tabs } from "../base/widgets.js";
import { choiceField, textField } from "../forms/fields.js";
import { fieldGrid } from "../forms/schema.js";
import { acceptedTab } from "./accepted.js";
import { sensitiveTab } from "./sensitive.js";
import { pullLink, tableView } from "./table.js";

const TABS = {
  tables: ["Tables", tablesTab],
  accepted: ["Accepted and locked", acceptedTab],
  sensitive: ["Sensitive columns", sensitiveTab],
};

export async function readbackView(identity, query) {
  if (query.table) return tableView(identity, query.table);
  const overview = await get("/admin/readback");
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : "tables";
  const links = Object.entries(TABS).map(([key, [text]]) => [
    key,
    text,
    linkTo("readback", { tab: key }),
  ]);
  return [
    heading(
      "Read-back",
      "Take descriptions, owners, tags and glossary links from a catalog. Grants, masks and row rules are never read.",
    ),
    h(
      "nav.tabs.ruled",
      { "aria-label": "Parts of read-back" },
      tabs(links, tab, { keepFocus: true }),
    ),
    await TABS[tab][1](overview, identity),
  ];
}

function tablesTab({ catalogs, locks }) {
  if (!catalogs.length)
    return empty(
      "No catalog can be read back",
      h("p", "It takes a target with a role, in a catalog that can answer."),
    );
  const search = textField({ label: "Search" }, undefined, {
    type: "search",
    placeholder: "A table, a column or a description",
  });
  const names = catalogs.map(({ catalog }) => [catalog, catalog]);
  const chooser = choiceField({ label: "Published to" }, names, names[0][0]);
  const grid = fieldGrid([search, chooser]);
  const results = h("div.stack");
  const row = ({ name, description, domain }) => [
    [pullLink(name), description && h("p.muted", description)],
    domain,
    h(
      "div.badges",
      locks.filter((e) => e.table === name).map((e) => badge(e.catalog, "info")),
    ),
  ];
  async function load(offset) {
    const address = path`/admin/targets/${chooser.read()}/tables`;
    const { total, tables } = await get(address, { q: search.read(), offset, limit: PAGE });
    return { total, rows: tables.map(row) };
  }
  const list = () =>
    show(results, () =>
      pagedTable("Tables", ["Table", "Domain", "Locked to"], load, empty("No tables match")),
    );
  afterTyping(grid, list);
  list();
  return [grid, results];
}
