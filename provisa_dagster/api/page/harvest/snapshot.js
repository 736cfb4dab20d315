// The tables of one snapshot, and those that the connection ever had.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import * as ui from "../base/widgets.js";
import { count, labelOf, prose } from "../base/words.js";
import { snapshotChoice } from "./changes.js";
import { administers, at, searched, share, tableLink } from "./parts.js";
import { promoteCard } from "./promote.js";

const SEARCH = "Find a table or a column";
const noMatch = () => h("p.muted", "No table or column has that in its name.");

export async function snapshotTab({ identity, id, heads, query }) {
  const read = (more) => get(at(id, "/snapshot"), { number: query.number, ...more });
  const { snapshot, warnings } = await read({ limit: 1 });
  const { number, counts } = snapshot;
  const row = ({ relation, kind, comment, columns, documented_columns }) => [
    [tableLink(id, relation, number), comment && h("p.muted", comment)],
    labelOf(kind),
    columns.toLocaleString(),
    share(documented_columns, columns),
  ];
  const page = (search) => async (offset) => {
    const { total, tables } = await read({ number, search, offset, limit: PAGE });
    return { total, rows: tables.map(row) };
  };
  const sizes = ["schema", "table", "column"].map((noun) => count(counts[`${noun}s`], noun));
  const lines = warnings.map(({ asset, message }) => [h("code", asset), ": ", prose(message)]);
  return [
    h("div.fields", snapshotChoice("Snapshot", heads, number, query, "number")),
    lines.length > 0 && ui.notice("warn", "Not all of it could be read", ui.bullets(lines)),
    ui.card(
      sizes.join(", "),
      searched(SEARCH, (search) =>
        pagedTable("Tables", ["Table", "Kind", "Columns", "Documented"], page(search), noMatch()),
      ),
    ),
    administers(identity) && !identity.read_only && promoteCard(id, number),
  ];
}

export async function inventoryTab({ id }) {
  const row = ({ relation, present, columns, removed_columns }) => [
    tableLink(id, relation),
    present ? ui.badge("Present", "good") : ui.badge("Removed", "bad"),
    columns.toLocaleString(),
    removed_columns.toLocaleString(),
  ];
  const page = (search) => async (offset) => {
    const { total, tables } = await get(at(id, "/inventory"), { search, offset, limit: PAGE });
    return { total, rows: tables.map(row) };
  };
  const headings = ["Table", "Now", "Columns", "Columns removed"];
  return ui.card(
    "Every table that it ever had",
    searched(SEARCH, (search) => pagedTable("Inventory", headings, page(search), noMatch())),
  );
}
