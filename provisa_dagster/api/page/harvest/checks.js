// A connection's latest check results.

import { get, path, send } from "../base/api.js";
import { h, outsideLink } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import * as ui from "../base/widgets.js";
import { capitalized, moment, prose } from "../base/words.js";
import { reporting } from "./actions.js";
import { at, writes } from "./parts.js";
import { cautions } from "./promote.js";

const STATUSES = {
  fail: ["Failed", "bad"],
  error: ["Not run", "warn"],
  warn: ["Warning", "warn"],
  pass: ["Passed", "good"],
};

export async function checksTab({ identity, id }) {
  const [outcome, results] = [h("div.stack", { "aria-live": "polite" }), h("div.stack")];
  const update = () => ui.show(results, () => latest(id));
  async function run() {
    const { warnings } = await send("POST", at(id, "/checks"));
    await update();
    return warnings.length > 0 && ui.notice("warn", "Not all was checked", cautions(warnings));
  }
  await update();
  const now = writes(identity) && reporting(outcome, "Run checks now", "They did not end", run);
  const asset = path`/assets/harvest/${identity.org}/${id}`;
  const history = identity.dagster_url && outsideLink(identity.dagster_url + asset, "In Dagster");
  return ui.card("Latest results", results, ui.actions(now, history), outcome);
}

async function latest(id) {
  const read = (offset) => get(at(id, "/checks"), { offset, limit: PAGE });
  const first = await read(0);
  if (!first.total) return h("p.muted", "No check has run yet.");
  async function page(offset) {
    const { total, results } = offset ? await read(offset) : first;
    return { total, rows: results.map(row) };
  }
  const figures = Object.entries(STATUSES).map(([key, [text]]) => [text, first.counts[key]]);
  const headings = ["Result", "Table", "Check", "When"];
  return [ui.facts(figures, "figures"), await pagedTable("Check results", headings, page)];
}

function row({ status, table, name, message, at: when }) {
  return [
    ui.badge(...STATUSES[status]),
    h("code.name", table),
    [name, message && h("p.muted", prose(capitalized(message)))],
    moment(when),
  ];
}
