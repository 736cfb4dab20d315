// Catalogs: all of them, and what can be done to each.

import { get, path, send, withQuery } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { fill, h } from "../base/dom.js";
import { linkTo, refresh } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { testConnection } from "./connection.js";

const ORIGINS = { file: "In the file", saved: "Saved here", both: "In the file, edited here" };

export async function catalogsView(identity) {
  const [listing, providers] = await Promise.all([get("/admin/catalogs"), get("/admin/providers")]);
  const editable = !identity.read_only;
  const add = editable && h("a.button.primary", { href: linkTo("catalog") }, "Add catalog");
  const none = !listing.catalogs.length;
  return [
    ui.heading("Catalogs", "Where metadata can be sent, and how to sign in there.", !none && add),
    ui.settingsNotices(identity, listing.problems),
    none &&
      ui.empty(
        "No catalogs yet",
        h("p", "Add one, test its connection, then make it a target of the export."),
        add,
      ),
    listing.catalogs.map((each) => catalogCard(each, providers, editable)),
    listing.removed.length > 0 && removedCard(listing.removed, editable),
  ];
}

export function providerBadges(providers, name) {
  const provider = providers.find((each) => each.name === name);
  return [ui.badge(provider?.title ?? name), provider?.beta && ui.badge("Beta", "warn")];
}

function catalogCard(catalog, providers, editable) {
  const { id, config, origin } = catalog;
  const outcome = h("div.stack", { "aria-live": "polite" });
  const action = (text, title, work, look) => {
    const run = async () => {
      fill(outcome);
      fill(outcome, await work(catalog).catch((error) => ui.failure(title, error)));
    };
    return ui.button(text, run, { look });
  };
  const buttons = ui.actions(
    action("Test connection", "It was not tested", () => testConnection(id)),
    h("a.button.plain", { href: linkTo("catalog", { id }) }, editable ? "Edit" : "View"),
    editable && origin === "both" && action("Reset", "It was not reset", reset),
    editable && action("Remove", "It was not removed", remove, "quiet"),
  );
  const domains = [config.domains ?? []].flat();
  const offer = editable
    ? h("a", { href: linkTo("export", { add: id }) }, "Make it a target")
    : "Not a target";
  return h(
    "section.card",
    { "aria-label": id },
    h("header.heading", h("h2", id, providerBadges(providers, catalog.provider)), buttons),
    ui.facts([
      ["Address", config.endpoint ?? config.path],
      ["Domains", domains.includes("*") ? "All" : domains.join(", ")],
      ["Settings", ORIGINS[origin]],
      ["Export", catalog.targeted ? "A target" : offer],
    ]),
    ui.hidesNotice(catalog.hides),
    outcome,
  );
}

async function remove({ id, config: { version } }) {
  const text = "Its saved settings and credentials are forgotten. What was published there stays.";
  if (!(await confirmed(`Remove ${id}?`, h("p", text), "Remove", "danger"))) return;
  await send("DELETE", withQuery(path`/admin/catalogs/${id}`, { version }));
  ui.toast(`Removed ${id}.`);
  refresh();
}

async function reset({ id, config: { version } }) {
  const text =
    "What was saved here is forgotten, credentials included, and the file's settings apply.";
  if (await confirmed(`Reset ${id}?`, h("p", text), "Reset", "danger"))
    await followFile(id, version);
}

async function followFile(id, version) {
  await send("POST", withQuery(path`/admin/catalogs/${id}/reset`, { version }));
  ui.toast(`${id} follows the file again.`);
  refresh();
}

function removedCard(ids, editable) {
  const restore = (id) => ui.button(`Restore ${id}`, () => followFile(id), { disabled: !editable });
  return ui.card("Removed here, but still in the file", ui.actions(ids.map(restore)));
}
