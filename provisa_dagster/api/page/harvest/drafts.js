// What awaits approval, and the approval itself.

import { get, modelOutline, send } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h, uniqueId } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import { refresh } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { count, sentence } from "../base/words.js";
import { grouped, textField } from "../forms/fields.js";
import { reporting } from "./actions.js";
import { backTo, searched } from "./parts.js";
import { cautions, names } from "./promote.js";

export async function draftsView() {
  const [first, model] = await Promise.all([get("/admin/drafts", { limit: 1 }), modelOutline()]);
  const top = [
    backTo("Harvest"),
    ui.heading("Awaiting approval", "Tick the tables to approve. Untick a column to withhold it."),
  ];
  if (!first.total) return [top, ui.empty("Nothing awaits approval")];
  const choice = { tables: new Set(), withheld: new Map() };
  const page = (search) => async (offset) => {
    const { total, tables } = await get("/admin/drafts", { search, offset, limit: PAGE });
    return { total, rows: tables.map((table) => row(table, choice)) };
  };
  const list = (search) =>
    pagedTable("Awaiting approval", ["Table", "Columns"], page(search), h("p.muted", "None."));
  const shown = ui.card(count(first.total, "table"), searched("Find a table", list));
  const tickShown = () => {
    for (const box of shown.querySelectorAll("[data-table]:not(:checked)")) box.click();
  };
  shown.append(ui.actions(ui.button("Tick all that are shown", tickShown)));
  return [
    top,
    shown,
    first.unwritable
      ? ui.notice("info", "They cannot be approved here", h("p", sentence(first.unwritable)))
      : approval(first, model, choice),
  ];
}

function tick(text, checked, react, attributes = {}) {
  const onchange = ({ target }) => react(target.checked);
  return h("label.tick", h("input", { type: "checkbox", checked, onchange, ...attributes }), text);
}

function row({ name, draft, columns }, { tables, withheld }) {
  const choose = (on) => (on ? tables.add(name) : tables.delete(name));
  const column = ({ name: own, data_type, description }) => {
    const full = `${name}.${own}`;
    const grant = (on) => (on ? withheld.delete(full) : withheld.set(full, name));
    const title = [data_type, description].filter(Boolean).join(": ");
    return tick(h("code", { title }, own), !withheld.has(full), grant, { "aria-label": full });
  };
  return [
    [
      tick(name, tables.has(name), choose, { "data-table": true }),
      draft ? ui.badge("Draft") : ui.badge("New columns", "info"),
    ],
    h("div.ticks", columns.map(column)),
  ];
}

function approval({ revision, products }, model, { tables, withheld }) {
  const declared = model.domains.filter((each) => !each.built_in).map((each) => each.id);
  const domain = suggesting("Domain", declared);
  const product = suggesting("Product", Object.keys(products));
  const roles = new Set();
  const role = ({ id }) => tick(id, false, (on) => (on ? roles.add(id) : roles.delete(id)));
  const outcome = h("div.stack", { "aria-live": "polite" });

  async function approve() {
    if (!tables.size) return ui.notice("bad", "Tick at least one table");
    const asked = {
      revision,
      tables: [...tables],
      roles: [...roles],
      domain: domain.read(),
      product: product.read(),
      withhold: [...withheld.keys()].filter((column) => tables.has(withheld.get(column))),
    };
    const plan = await send("POST", "/admin/drafts/approve", { ...asked, dry_run: true });
    const content = [
      h("p.muted", "While the export is enabled, an approval is published within seconds."),
      names(`Granted to ${asked.roles.join(", ")}`, "warn", plan.columns),
      names("Granted to nobody", "plain", plan.withheld),
      names("Newly declared", "info", plan.declared),
      cautions(plan.warnings),
    ];
    if (!(await confirmed(`Approve ${count(tables.size, "table")}?`, content, "Approve"))) return;
    await send("POST", "/admin/drafts/approve", asked);
    ui.toast("Approved.");
    refresh();
  }

  return ui.card(
    "Approve",
    h("div.fields", domain.element, product.element),
    grouped({ label: "Roles that may read them" }, h("div.ticks", model.roles.map(role))).element,
    ui.actions(reporting(outcome, "Approve…", "Nothing was approved", approve, "primary")),
    outcome,
  );
}

function suggesting(label, known) {
  const list = uniqueId();
  const field = textField({ label, help: "For drafts. A new one is declared." }, undefined, {
    list,
  });
  const options = known.map((value) => h("option", { value }));
  field.element.append(h("datalist", { id: list }, options));
  return field;
}
