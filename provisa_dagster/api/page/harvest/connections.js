// Every connection, with its latest snapshot.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { linkTo } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { count, moment } from "../base/words.js";
import { extract, followFile, remove, reporting, reset, test } from "./actions.js";
import { driftBadges } from "./changes.js";
import { CONNECTIONS, administers, share, writes } from "./parts.js";

const ORIGINS = { file: "In the file", saved: "Saved here", both: "In the file, edited here" };

export async function connectionsView(identity) {
  const [listing, kinds] = await Promise.all([get(CONNECTIONS), get("/admin/harvest/kinds")]);
  const editable = writes(identity) && !identity.read_only;
  const link = (look, query, text) =>
    h(`a.button.${look}`, { href: linkTo("harvest", query) }, text);
  const add = editable && link("primary", { add: "any" }, "Add connection");
  const none = !listing.connections.length;
  const restore = (id) => ui.button(`Restore ${id}`, () => followFile(id), { disabled: !editable });
  return [
    ui.heading(
      "Harvest",
      "The databases that are read for their tables. Nothing is published before it is approved.",
      administers(identity) && link("plain", { tab: "drafts" }, "Awaiting approval"),
      !none && add,
    ),
    ui.settingsNotices(identity, listing.problems),
    none &&
      ui.empty(
        "No connections yet",
        h("p", "Add one, extract its tables, promote them to drafts, then approve those."),
        add,
      ),
    listing.connections.map((each) => card(identity, each, kinds, editable)),
    listing.removed.length > 0 &&
      ui.card("Removed here, but still in the file", ui.actions(listing.removed.map(restore))),
  ];
}

function card(identity, connection, kinds, editable) {
  const { id, kind, origin, config, latest } = connection;
  const outcome = h("div.stack", { "aria-live": "polite" });
  const action = (...rest) => reporting(outcome, ...rest);
  const buttons = ui.actions(
    writes(identity) && [
      action("Test connection", "It was not tested", () => test(id)),
      action("Extract now", "Nothing was saved", () => extract(id)),
    ],
    h("a.button.plain", { href: linkTo("harvest", { edit: id }) }, editable ? "Edit" : "Settings"),
    editable && origin === "both" && action("Reset", "It was not reset", () => reset(connection)),
    editable && action("Remove", "It was not removed", () => remove(connection), "quiet"),
  );
  const title = h(
    "h2",
    h("a", { href: linkTo("harvest", { connection: id }) }, id),
    ui.badge(kinds.find((each) => each.name === kind)?.title ?? kind),
  );
  const counts = latest?.counts;
  const crons = [config.schedules ?? []].flat().map((each) => each?.cron);
  return h(
    "section.card",
    { "aria-label": id },
    h("header.heading", title, buttons),
    ui.facts([
      ["Last extracted", latest ? moment(latest.taken_at) : "Never"],
      ["Found", latest && `${count(counts.tables, "table")}, ${count(counts.columns, "column")}`],
      ["Last drift", latest?.number > 1 && driftBadges(counts)],
      ["Columns documented", latest && share(counts.documented_columns, counts.columns)],
      ["Schedules", crons.join("; ") || "None"],
      ["Settings", ORIGINS[origin]],
    ]),
    ui.hidesNotice(connection.hides),
    outcome,
  );
}
