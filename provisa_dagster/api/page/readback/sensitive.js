// The columns that a catalog calls sensitive and the model leaves unmasked.

import { get, send } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import { refresh } from "../base/route.js";
import { actions, button, empty, notice } from "../base/widgets.js";
import { moment, prose, sentence } from "../base/words.js";
import { pullLink } from "./table.js";

export async function sensitiveTab({ catalogs }) {
  const sources = catalogs.filter((each) => each.classifies);
  async function load(offset) {
    const page = await get("/admin/classifications", { masked: false, offset, limit: PAGE });
    return { total: page.total, rows: page.columns.map(row) };
  }
  async function pullNow() {
    await send("POST", "/admin/classifications/refresh");
    refresh();
  }
  const headings = ["Unmasked column", "Called sensitive by", "Visible to"];
  return [
    sources.length > 0 && actions(button("Refresh now", pullNow), sources.map(lastRead)),
    sources.map(
      ({ catalog, pull_error }) =>
        pull_error &&
        notice(
          "bad",
          `${catalog} could not be read, so its earlier verdicts stand`,
          h("p", prose(sentence(pull_error))),
        ),
    ),
    await pagedTable("Sensitive and unmasked", headings, load, nothing(sources)),
  ];
}

function row({ table, column, labels, visible_to }) {
  return [
    pullLink(table, `${table}.${column}`),
    Object.entries(labels).map(([catalog, names]) => h("p", `${catalog}: ${names.join(", ")}`)),
    visible_to.join(", ").replace(/^\*$/, "Every role") || "No role is named",
  ];
}

function lastRead({ catalog, last_pulled }) {
  return h("span.muted", `${catalog}: `, last_pulled ? ["read ", moment(last_pulled)] : "not read");
}

function nothing(sources) {
  if (!sources.length)
    return empty("No catalog gives classifications", h("p", "DataHub and OpenMetadata do."));
  if (!sources.some((each) => each.last_pulled))
    return empty("Nothing has been read yet", h("p", "Classifications are read once a day."));
  return empty("No column is called sensitive and left unmasked");
}
