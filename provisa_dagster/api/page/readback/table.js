// One table: what each catalog says of it, beside the model.

import { send } from "../base/api.js";
import { h } from "../base/dom.js";
import { longTable } from "../base/paging.js";
import { linkTo, refresh } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { capitalized, prose, sentence } from "../base/words.js";
import { accept, disclosures, setLock, subjectOf } from "./decide.js";

const LISTS = { owner: "owners", tag: "tags", term: "terms" };

export const pullLink = (table, text = table) =>
  h("a.name", { href: linkTo("readback", { table }) }, text);

export async function tableView(identity, table) {
  const { catalogs } = await send("POST", "/admin/readback/pull", { table });
  return [
    h("a.back", { href: linkTo("readback") }, "Read-back"),
    ui.heading(
      catalogs[0].table,
      "What each catalog says now. Nothing changes until you accept it.",
      ui.button("Pull again", refresh),
    ),
    identity.read_only &&
      ui.notice("info", "This server is read-only", h("p", prose("Use `provisa-dagster pull`."))),
    catalogs.map((each) => catalogCard(each, identity.read_only)),
  ];
}

function catalogCard(comparison, readOnly) {
  const { catalog, table, locked, problem, rows, changes } = comparison;
  const lock = ui.button(locked ? "Unlock" : "Lock", () => setLock(catalog, table, !locked), {
    disabled: readOnly,
  });
  const title = h("h2", catalog, locked && ui.badge("Locked", "info"));
  const said = problem
    ? ui.notice("bad", "It could not be read", h("p", prose(sentence(problem))))
    : [
        changes.length
          ? changeList(comparison, readOnly)
          : h("p.muted", "It says nothing that the model does not."),
        ui.folded("Everything, side by side", sideBySide(catalog, rows)),
      ];
  const header = h("header.heading", title, ui.actions(lock));
  return h("section.card.compared", { "aria-label": catalog }, header, said);
}

function changeList(comparison, readOnly) {
  const { catalog, rows, changes } = comparison;
  const offered = changes.filter((each) => !each.refusal);
  const ticked = new Set();
  const some = ui.button("Accept selected", () => accept(comparison, [...ticked]), {
    disabled: true,
  });
  const all = ui.button("Accept all", () => accept(comparison, offered), {
    look: "primary",
    disabled: readOnly || !offered.length,
  });
  function row(change) {
    const { column, field } = change.value;
    const { model } = rows.find((each) => each.column === column);
    const onchange = ({ target }) => {
      ticked[target.checked ? "add" : "delete"](change);
      some.disabled = !ticked.size;
    };
    const disabled = readOnly || Boolean(change.refusal);
    const ours = field === "description" ? model.description : model[LISTS[field]].join(", ");
    return [
      h(
        "label.tick",
        h("input", { type: "checkbox", onchange, disabled }),
        subjectOf(change.value),
      ),
      h("p.said.muted", ours || "None"),
      [h("p.said", change.said), remarks(change)],
    ];
  }
  const headings = ["Change", "In the model", `In ${catalog}`];
  return [ui.table(`Changes in ${catalog}`, headings, changes.map(row)), ui.actions(all, some)];
}

function remarks(change) {
  const { value, said, refusal, note } = change;
  if (refusal) return h("p.muted", ui.badge("Not taken", "bad"), " ", sentence(refusal));
  return [
    value.text !== said && h("p.muted", "Taken as ", h("code", value.text)),
    note && h("p.muted", sentence(note)),
    disclosures(change).map((text) => h("p.muted", ui.badge("Discloses", "warn"), " ", text)),
  ];
}

function sideBySide(catalog, rows) {
  const cell = (described) => [
    described.description && h("p.said", described.description),
    Object.values(LISTS).map(
      (key) =>
        described[key].length > 0 &&
        h("p.muted", `${capitalized(key)}: ${described[key].join(", ")}`),
    ),
  ];
  return longTable(
    `The model and ${catalog}`,
    ["Of", "In the model", `In ${catalog}`],
    rows.map((each) => [
      each.column === null ? "The table" : h("code", each.column),
      cell(each.model),
      cell(each.catalog),
    ]),
  );
}
