// The values that lie over the model, and the tables that are locked.

import { download, get, send } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { PAGE, longTable, pagedTable } from "../base/paging.js";
import { refresh } from "../base/route.js";
import { actions, badge, button, empty, toast } from "../base/widgets.js";
import { moment } from "../base/words.js";
import { setLock, subjectOf } from "./decide.js";
import { pullLink } from "./table.js";

export async function acceptedTab({ locks }, { read_only: disabled }) {
  const row = ({ id, value, catalog, actor, at, remark }) => [
    [pullLink(value.table), h("p", subjectOf(value))],
    [h("p.said", value.text), remark && h("p.muted", badge("Check", "warn"), ` It ${remark}.`)],
    [catalog, h("p.muted", actor), h("p.muted", moment(at))],
    button("Undo", () => undo(id, value), { disabled }),
  ];
  async function load(offset) {
    const { total, accepted } = await get("/admin/readback/accepted", { offset, limit: PAGE });
    return { total, rows: accepted.map(row) };
  }
  const values = await pagedTable("Accepted values", ["What", "Value", "From", "Action"], load);
  const save = () => download("/admin/readback/accepted.yaml", "accepted.yaml");
  const lockRows = locks.map(({ catalog, table }) => [
    pullLink(table),
    catalog,
    button("Unlock", () => setLock(catalog, table, false), { disabled }),
  ]);
  return [
    values
      ? [
          values,
          actions(button("Download as YAML", save), h("span.muted", "For the model's file.")),
        ]
      : empty("Nothing is accepted", h("p", "Open a table to see what its catalogs say.")),
    locks.length > 0 && h("h2.divider", "Locked tables"),
    longTable("Locked tables", ["Table", "Locked to", "Action"], lockRows),
  ];
}

async function undo(id, value) {
  const content = [
    h("p", subjectOf(value), ":"),
    h("p.said.muted", value.text),
    h("p", "The next publish goes back to what the model says."),
  ];
  if (!(await confirmed("Undo this value?", content, "Undo", "danger"))) return;
  await send("POST", "/admin/readback/undo", { ids: [id] });
  toast("Undone.");
  refresh();
}
