// One table as a target gets it.

import { get, path } from "../base/api.js";
import { h } from "../base/dom.js";
import { linkTo, linkToProduct } from "../base/route.js";
import { badge, card, facts, heading, table } from "../base/widgets.js";
import { labelOf } from "../base/words.js";
import { lineage } from "./lineage.js";

const SIGNALS = { masked: "Masked", rls_restricted: "Row rule", visibility_restricted: "Restricted" };

export function tableLink(target, name, text = name) {
  return h("a.name", { href: linkTo("preview", { target, table: name }) }, text);
}

export function signalBadge({ signal, restricted_roles: roles = [] }) {
  return badge([SIGNALS[signal], roles.length > 0 && ` for ${roles.join(", ")}`], "warn");
}

export async function tableView(target, name) {
  const detail = await get(path`/admin/targets/${target}/table`, { name });
  const { alias, description, kind, domain, product } = detail.table;
  const governance = marks(detail.table, detail.signals.filter((each) => !each.column));
  return [
    h("a.back", { href: linkTo("preview", { target }) }, `Preview of ${target}`),
    heading([name, badge(labelOf(kind))], description),
    facts([
      ["Business name", alias],
      ["Domain", domain],
      ["Data product", product && h("a", { href: linkToProduct(product, target) }, product)],
      ["Terms", detail.terms.join(", ")],
      ["Governance", governance.childElementCount > 0 && governance],
    ]),
    card("Column lineage", lineage(detail, (other) => linkTo("preview", { target, table: other }))),
    card("Columns", columnsTable(detail.table, detail.signals)),
    detail.relationships.length > 0 && card("Relationships", relationships(target, detail.relationships)),
  ];
}

export function columnsTable({ name, columns }, signals) {
  const rows = columns.map((column) => [
    [h("code.name", column.name), column.primary_key && [" ", badge("Key", "info")]],
    h("span.muted", column.data_type),
    [column.alias && h("strong", column.alias, " "), column.description],
    marks(column, signals.filter((each) => each.table === name && each.column === column.name)),
  ]);
  return table(`Columns of ${name}`, ["Column", "Type", "Description", "Governance"], rows);
}

function marks({ tags }, signals) {
  const tagged = tags.map(({ id, parameter }) => badge(parameter ? `${id}:${parameter}` : id));
  return h("div.badges", signals.map(signalBadge), tagged);
}

function relationships(target, all) {
  const end = (name, columns) => (name ? [tableLink(target, name), ` (${columns.join(", ")})`] : "A function");
  const rows = all.map((each) => [
    end(each.source, each.source_columns),
    end(each.target, each.target_columns),
    [each.cardinality, each.via && [" through ", tableLink(target, each.via.table)]],
  ]);
  return table("Relationships", ["From", "To", "Cardinality"], rows);
}
