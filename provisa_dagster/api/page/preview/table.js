// One table as a target gets it.

import { get, path } from "../base/api.js";
import { h } from "../base/dom.js";
import { linkTo, linkToProduct } from "../base/route.js";
import { badge, card, facts, heading, table } from "../base/widgets.js";
import { labelOf } from "../base/words.js";
import { lineage } from "./lineage.js";

const SIGNALS = {
  masked: "Masked",
  rls_restricted: "Row rule",
  visibility_restricted: "Restricted",
};

export function tableLink(target, name, text = name) {
  return h("a.name", { href: linkTo("preview", { target, table: name }) }, text);
}

export const signalBadge = (signal) => badge(SIGNALS[signal], "warn");

export async function tableView(target, name) {
  const detail = await get(path`/admin/targets/${target}/table`, { name });
  const { alias, description, kind, domain, product } = detail.table;
  return [
    h("a.back", { href: linkTo("preview", { target }) }, `Preview of ${target}`),
    heading([name, badge(labelOf(kind))], description),
    facts([
      ["Business name", alias],
      ["Domain", domain],
      ["Data product", product && h("a", { href: linkToProduct(product, target) }, product)],
      ["Terms", detail.terms.join(", ")],
    ]),
    marks(detail.table, detail.signals),
    card(
      "Column lineage",
      lineage(detail, (other) => linkTo("preview", { target, table: other })),
    ),
    card("Columns", columnsTable(detail.table, detail.signals)),
    detail.relationships.length > 0 &&
      card("Relationships", relationships(target, detail.relationships)),
  ];
}

export function columnsTable(owner, signals) {
  const { name, columns } = owner;
  const rows = columns.map((column) => [
    [
      h("code.name", column.name),
      column.primary_key && [" ", badge("Key", "info")],
      column.parts.map(part),
    ],
    h("span.muted", column.data_type),
    [column.alias && h("strong", column.alias, " "), column.description],
    marks(owner, signals, column),
  ]);
  return h(
    "div.columns",
    table(`Columns of ${name}`, ["Column", "Type", "Description", "Governance"], rows),
  );
}

/** The signals and tags on a table itself, or on one of its columns. */
export function marks(owner, signals, column = null) {
  const governing = signals
    .filter((each) => each.table === owner.name && each.column === (column?.name ?? null))
    .map(({ signal, restricted_roles: roles }) =>
      h("span.signal", signalBadge(signal), roles.length > 0 && ` for ${roles.join(", ")}`),
    );
  const tags = (column ?? owner).tags.map(({ id, parameter }) =>
    badge(parameter ? `${id}:${parameter}` : id),
  );
  return governing.length + tags.length > 0 && h("div.badges", governing, tags);
}

function part({ name, type, parts }) {
  return h("div.part.muted", h("code.name", name), ` ${type}`, parts.map(part));
}

function relationships(target, all) {
  const end = (name, columns) =>
    name ? [tableLink(target, name), ` (${columns.join(", ")})`] : "A function";
  const rows = all.map((each) => [
    end(each.source, each.source_columns),
    end(each.target, each.target_columns),
    [each.cardinality, each.via && [" through ", tableLink(target, each.via.table)]],
  ]);
  return table("Relationships", ["From", "To", "Cardinality"], rows);
}
