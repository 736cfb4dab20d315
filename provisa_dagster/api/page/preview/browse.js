// Searching a target's tables and terms.

import { get, path } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, afterTyping, pagedTable } from "../base/paging.js";
import { linkTo } from "../base/route.js";
import { badge, empty, show } from "../base/widgets.js";
import { count, labelOf } from "../base/words.js";
import { choiceField, textField } from "../forms/fields.js";
import { combined, fieldGrid } from "../forms/schema.js";
import { signalBadge, tableLink } from "./table.js";

export function tablesTab({ catalog, domains }, query) {
  const choices = [["", "All domains"], ...domains.map(({ id }) => [id, id])];
  const filters = {
    q: textField({ label: "Search" }, query.q, {
      type: "search",
      placeholder: "A table, a column or a description",
    }),
    domain: choiceField({ label: "Domain" }, choices, query.domain),
  };
  return searchable(
    catalog,
    "tables",
    filters,
    ["Table", "Domain", "Size", "Governance"],
    (table) => [
      [tableLink(catalog, table.name), table.description && h("p.muted", table.description)],
      table.domain,
      count(table.columns, "column"),
      h("div.badges", table.signals.map(signalBadge)),
    ],
  );
}

export function termsTab({ catalog }, query) {
  const filters = { q: textField({ label: "Search" }, query.q, { type: "search" }) };
  return searchable(catalog, "terms", filters, ["Term", "Role", "Assigned to"], (term) => [
    [h("strong", term.name), h("p.muted", term.definition), term.relations.map(relation)],
    badge(term.role),
    [
      term.tables.map((name) => h("div", tableLink(catalog, name))),
      term.columns.map(({ table, column }) =>
        h("div", tableLink(catalog, table, `${table}.${column}`)),
      ),
    ],
  ]);
}

function relation({ type, to }) {
  return h("p.muted", `${labelOf(type.toLowerCase())}: ${to}`);
}

function searchable(target, kind, filters, headings, row) {
  const grid = fieldGrid(Object.values(filters));
  const results = h("div.stack");
  function search() {
    const wanted = combined(filters).read();
    const load = async (offset) => {
      const page = await get(path`/admin/targets/${target}/${kind}`, {
        ...wanted,
        offset,
        limit: PAGE,
      });
      return { total: page.total, rows: page[kind].map(row) };
    };
    const nothing = empty(Object.keys(wanted).length ? `No ${kind} match` : `No ${kind}`);
    show(results, () => pagedTable(kind, headings, load, nothing));
    return wanted;
  }
  afterTyping(grid, () => {
    // So that Back, from one of the results, returns to this search.
    if (grid.isConnected)
      history.replaceState(null, "", linkTo("preview", { target, tab: kind, ...search() }));
  });
  search();
  return [grid, results];
}
