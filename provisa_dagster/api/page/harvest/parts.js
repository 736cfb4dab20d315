// What the harvest views have in common.

import { path } from "../base/api.js";
import { h } from "../base/dom.js";
import { afterTyping } from "../base/paging.js";
import { linkTo } from "../base/route.js";
import { show } from "../base/widgets.js";
import { textField } from "../forms/fields.js";

export const CONNECTIONS = "/admin/harvest/connections";
export const at = (id, tail = "") => CONNECTIONS + path`/${id}` + tail;

export const administers = ({ rights }) => rights.includes("org_settings");
export const writes = (identity) =>
  administers(identity) || identity.rights.includes("metadata_engine.resources.write");

export const spelt = (relation) =>
  typeof relation === "string"
    ? relation
    : [relation.database, relation.schema, relation.name].filter(Boolean).join(".");

export const tableLink = (connection, relation, number) =>
  h("a", { href: linkTo("harvest", { connection, ...relation, number }) }, spelt(relation));

export const backTo = (text, query) => h("a.back", { href: linkTo("harvest", query) }, text);

/** Rounded down, so that 100% means all. */
export const share = (part, whole) => (whole ? `${Math.floor((100 * part) / whole)}%` : "–");

/** A search field, and under it what `load(text)` gives. */
export function searched(label, load) {
  const field = textField({ label }, undefined, { type: "search" });
  const results = h("div.stack");
  const update = () => show(results, () => load(field.read()));
  afterTyping(field.control, update);
  update();
  return [h("div.fields", field.element), results];
}
