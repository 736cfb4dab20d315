// One harvested table: its columns, keys, SQL and lineage, and the history of each column.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { longTable } from "../base/paging.js";
import * as ui from "../base/widgets.js";
import { labelOf, moment } from "../base/words.js";
import { changeBadge, fromTo } from "./changes.js";
import { at, backTo, spelt } from "./parts.js";

export async function tableView({ connection, database, schema, name, number }) {
  const relation = { database, schema, name };
  const { table, lineage, history } = await get(at(connection, "/table"), { ...relation, number });
  const kind = table ? ui.badge(labelOf(table.kind)) : ui.badge("Not in this snapshot", "warn");
  const end = (where, column) => h("code", [spelt(where), column].filter(Boolean).join("."));
  const flows = lineage.map((e) => [
    end(e.source, e.source_column),
    end(e.target, e.target_column),
  ]);
  return [
    backTo(connection, { connection, number }),
    ui.heading([spelt(relation), kind], table?.comment),
    table && [
      ui.facts([
        ["Location", table.location],
        ["Made as", table.origin],
        ["Recent queries", table.queries],
      ]),
      ui.card("Columns", columns(table)),
      ui.card("Keys", keys(table.keys)),
      table.view_sql && ui.card("SQL", h("div.scrolls", h("pre", table.view_sql))),
    ],
    flows.length > 0 && ui.card("Lineage", longTable("Lineage", ["From", "To"], flows)),
    ui.card("History", events(history)),
  ];
}

function columns(table) {
  const row = ({ name, type, nullable, comment }) => [
    [h("code", name), " ", table.keys?.primary.includes(name) && ui.badge("PK", "info")],
    type,
    nullable ? "Yes" : "No",
    comment,
  ];
  return longTable("Columns", ["Column", "Type", "Nullable", "Comment"], table.columns.map(row));
}

function keys(all) {
  if (!all) return h("p.muted", "They could not be read.");
  const list = (names) => h("code", names.join(", "));
  const reference = (key) => [spelt(key.target), " ", list(key.target_columns)];
  const rows = [
    ...(all.primary.length ? [["Primary", list(all.primary), ""]] : []),
    ...all.unique.map((names) => ["Unique", list(names), ""]),
    ...all.foreign.map((key) => ["Foreign", list(key.columns), reference(key)]),
  ];
  return longTable("Keys", ["Key", "Columns", "Refers to"], rows) || h("p.muted", "It has none.");
}

function events(history) {
  const all = [
    ...history.events.map((event) => ({ ...event, column: null })),
    ...Object.entries(history.columns).flatMap(([column, own]) =>
      own.events.map((event) => ({ ...event, column })),
    ),
  ];
  const row = (event) => [
    moment(event.at),
    event.snapshot,
    changeBadge(event.change),
    event.column ? h("code", event.column) : "The table",
    fromTo(event),
  ];
  const newestFirst = all.toSorted((one, other) => other.snapshot - one.snapshot);
  return longTable(
    "History",
    ["When", "Snapshot", "Change", "Column", "Detail"],
    newestFirst.map(row),
  );
}
