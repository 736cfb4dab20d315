// The checks that have been reported, each with its latest result and where that has got to.

import { get, send, withQuery } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h, outsideLink } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import { refresh } from "../base/route.js";
import { badge, button } from "../base/widgets.js";
import { capitalized, moment, prose, sentence } from "../base/words.js";

const ROUTE = "/admin/quality/checks";
const HEADINGS = ["Check", "Latest result", "In the catalogs", "Actions"];
const NONE = "None yet. Send results to `POST /quality/results`, or run `quality report`.";
const VERDICTS = { pass: "good", warn: "warn", fail: "bad" };
const STATES = { delivered: "good", unmatched: "warn", refused: "bad", waiting: "info" };

export function reportedChecks() {
  async function load(offset) {
    const { total, checks } = await get(ROUTE, { offset, limit: PAGE });
    return { total, rows: checks.map(row) };
  }
  return pagedTable("Quality checks", HEADINGS, load, h("p.muted", prose(NONE)));
}

function row(check) {
  const { name, link, table, column, status, at, deliveries } = check;
  const label = { look: "quiet", "aria-label": `Forget ${name}` };
  return [
    [
      h("strong", link ? outsideLink(link, name) : name),
      h("p", h("code.name", column ? `${table}.${column}` : table)),
    ],
    [badge(capitalized(status), VERDICTS[status]), " ", moment(at)],
    deliveries.length > 0
      ? deliveries.map(delivery)
      : h("span.muted", prose("No target sets `push_quality`.")),
    button("Forget", () => forget(check), label),
  ];
}

function delivery({ catalog, state, reason }) {
  const why = reason && h("span.muted", " ", prose(sentence(reason)));
  return h("p", `${catalog} `, badge(capitalized(state), STATES[state]), why);
}

async function forget({ check_id, name }) {
  const text = "Its results are deleted here, and the next publish retires it from the catalogs.";
  if (!(await confirmed(`Forget ${name}?`, h("p", text), "Forget", "danger"))) return;
  await send("DELETE", withQuery(ROUTE, { check_id }));
  refresh();
}
