// How much of a source is documented and tested, and how each snapshot stood.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { longTable } from "../base/paging.js";
import * as ui from "../base/widgets.js";
import { capitalized, moment, prose, sentence } from "../base/words.js";
import { driftBadges } from "./changes.js";
import { at, share } from "./parts.js";

const MEASURES = {
  "Tables documented": ["documented_tables", "tables"],
  "Columns documented": ["documented_columns", "columns"],
  "Tables tested": ["tested_tables", "tables"],
  "Columns tested": ["tested_columns", "columns"],
};
const TITLES = Object.keys(MEASURES);
const ABOUT =
  "Documented means that the source has a comment. Tested means that a test, a tested key or a " +
  "freshness rule is about it.";

function shares(...schemas) {
  const sum = (key) => schemas.reduce((total, each) => total + each[key], 0);
  return Object.values(MEASURES).map(([part, whole]) => share(sum(part), sum(whole)));
}

export async function coverageTab({ id, heads }) {
  const { schemas, untested_keys } = await get(at(id, "/coverage"));
  const figures = shares(...schemas).map((figure, index) => [TITLES[index], figure]);
  const schema = (each) => [each.name, each.tables.toLocaleString(), ...shares(each)];
  const key = ({ table, kind, columns, untested }) => [
    h("code.name", table),
    [`${capitalized(kind)} `, h("code", columns.join(", "))],
    prose(sentence(untested)),
  ];
  const snapshot = ({ number, taken_at, counts }) => [
    number,
    moment(taken_at),
    counts.tables.toLocaleString(),
    ...shares(counts).slice(0, 2),
    driftBadges(counts),
  ];
  const keys = longTable("Keys not tested", ["Table", "Key", "Why"], untested_keys.map(key));
  const overTime = ["Snapshot", "When", "Tables", ...TITLES.slice(0, 2), "Drift"];
  return [
    ui.card(
      "Now",
      h("p.muted", ABOUT),
      ui.facts(figures, "figures"),
      longTable("Coverage", ["Schema", "Tables", ...TITLES], schemas.map(schema)),
    ),
    keys && ui.card("Keys that are not tested", keys),
    ui.card("Over time", longTable("Snapshots", overTime, heads.map(snapshot))),
  ];
}
