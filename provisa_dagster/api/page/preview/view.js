// Preview: exactly what one target gets.

import { get, path } from "../base/api.js";
import { h } from "../base/dom.js";
import { go, linkTo, linkToProduct } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { capitalized, count, prose, sentence, total } from "../base/words.js";
import { warningsFold } from "../export/outcome.js";
import { choiceField } from "../forms/fields.js";
import { tablesTab, termsTab } from "./browse.js";
import { planTab } from "./plan.js";
import { tableView } from "./table.js";

const TABS = {
  tables: ["Tables", tablesTab],
  products: ["Data products", productsTab],
  domains: ["Domains", domainsTab],
  terms: ["Terms", termsTab],
  plan: ["Plan", planTab],
};
const COUNTED = {
  tables: "Tables",
  columns: "Columns",
  relationships: "Relationships",
  lineage: "Lineage edges",
  signals: "Signals",
  terms: "Terms",
};

export async function previewView(_identity, query) {
  const targets = (await get("/admin/targets")).targets.filter((each) => each.role);
  const target = query.target ?? targets[0]?.catalog;
  if (!target) {
    const link = h("a.button.primary", { href: linkTo("export") }, "Set up the export");
    return [
      ui.heading("Preview"),
      ui.empty("Nothing to preview", h("p", "No target has a role yet."), link),
    ];
  }
  if (query.table) return tableView(target, query.table);
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : "tables";
  const chooser = choiceField(
    { label: "Target" },
    targets.map((e) => [e.catalog, e.catalog]),
    target,
  );
  chooser.control.addEventListener("change", () => go("preview", { target: chooser.read(), tab }));
  chooser.element.classList.add("inline");
  chooser.control.dataset.place = "target";
  const overview = await get(path`/admin/targets/${target}/snapshot`);
  const links = Object.entries(TABS).map(([key, [text]]) => [
    key,
    text,
    linkTo("preview", { target, tab: key }),
  ]);
  return [
    ui.heading(
      "Preview",
      ["Exactly what this target gets, as the role ", h("code", overview.role), "."],
      chooser.element,
    ),
    summary(overview),
    h(
      "nav.tabs.ruled",
      { "aria-label": "Parts of the preview" },
      ui.tabs(links, tab, { keepFocus: true }),
    ),
    TABS[tab][1](overview, query),
  ];
}

function summary({ counts, withheld_tables, why_empty, warnings }) {
  const figures = Object.entries(COUNTED).map(([key, name]) => [
    name,
    counts[key].toLocaleString(),
  ]);
  const causes = Object.entries(withheld_tables);
  const withheld = total(withheld_tables);
  const reasons = causes.map(
    ([cause, number]) => `${capitalized(cause)}: ${number.toLocaleString()}`,
  );
  return [
    why_empty && ui.notice("warn", "This target gets nothing", h("p", prose(sentence(why_empty)))),
    h(
      "section.card",
      { "aria-label": "Totals" },
      ui.facts(figures, "figures"),
      withheld > 0 && ui.folded(`${count(withheld, "table")} withheld`, ui.bullets(reasons)),
      warningsFold(warnings),
    ),
  ];
}

function domainsTab({ domains }) {
  const rows = domains.map(({ id, description, parent, steward }) => [
    [h("strong", id), h("p.muted", description)],
    parent,
    steward,
  ]);
  return rows.length
    ? ui.table("Domains", ["Domain", "Part of", "Steward"], rows)
    : ui.empty("No domains");
}

function productsTab({ catalog, products }) {
  const rows = products.map(({ id, name, domain, tables }) => [
    h("a", { href: linkToProduct(id, catalog) }, name || id),
    domain,
    count(tables, "table"),
  ]);
  if (!rows.length) return ui.empty("No data products");
  return ui.table("Data products", ["Product", "Domain", "Size"], rows);
}
