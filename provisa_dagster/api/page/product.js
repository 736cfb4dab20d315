// A data product, which is where the links in a catalog lead.

import { download, get, path } from "./base/api.js";
import { h, outsideLink } from "./base/dom.js";
import { linkToProduct } from "./base/route.js";
import { badge, button, card, empty, facts, heading, notice } from "./base/widgets.js";
import { prose } from "./base/words.js";
import { columnsTable, marks } from "./preview/table.js";

const READERS_ONLY =
  "Its ODPS and ODCS files need a token with `data_product_read` and a role that may read it.";

export async function productView(identity, { product: id, catalog }) {
  const reads = identity.rights.includes("data_product_read") && identity.role;
  const administers = identity.rights.includes("org_settings");
  const own = id && reads && (await found(path`/data-products/${id}`));
  const asTarget = id && administers && (catalog || !own);
  const detail = asTarget ? await found(path`/admin/data-products/${id}`, { catalog }) : own;
  if (!detail) return missing(id);
  const { product, tables, signals } = detail;
  const file = (text, route, name) => own && button(text, () => download(route, name));
  const contract = (name) =>
    own?.product?.members.includes(name) &&
    file("Download ODCS", path`/data-products/${id}/contracts/${name}.yaml`, `${name}.odcs.yaml`);
  return [
    heading(
      [product.name || id, product.status && badge(product.status, "info")],
      shownAs(detail),
      file("Download ODPS", path`/data-products/${id}/odps.yaml`, `${id}.odps.yaml`),
    ),
    about(product),
    own
      ? own.role !== detail.role && filesNotice(own.role)
      : notice("info", "No downloads", h("p", prose(READERS_ONLY))),
    h("h2.divider", "Tables"),
    tables.map((table) => member(table, signals, contract(table.name))),
  ];
}

function found(route, query) {
  return get(route, query).catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });
}

function missing(id) {
  if (!id)
    return empty("No data product is named", h("p", prose("Open `/data-products?product=ID`.")));
  return empty(
    "No such data product",
    h("p", "It does not exist, or your token's role may not read it."),
  );
}

function filesNotice(role) {
  return h("p.muted", "The downloads hold what your own role, ", h("code", role), ", may read.");
}

function shownAs({ product, role, catalog, catalogs = [] }) {
  const others = catalogs.filter((each) => each !== catalog);
  return [
    "A data product, as the role ",
    h("code", role),
    catalog ? ` publishes it to ${catalog}.` : " may read it.",
    others.map((each) => [
      " ",
      h("a", { href: linkToProduct(product.id, each) }, `See it in ${each}.`),
    ]),
  ];
}

function about(product) {
  const people = (role, persons) =>
    persons.length ? persons.map(({ id, email }) => h("div", email ? contact(email) : id)) : role;
  const texts = {
    Purpose: product.purpose,
    Usage: product.usage,
    Limitations: product.limitations,
    SLA: product.sla,
  };
  return card(
    "About",
    facts(
      Object.entries(texts).map(([name, text]) => [name, text && h("p.written", text)]),
      "passages",
    ),
    facts([
      ["Domain", product.domain],
      ["Version", product.version],
      ["Owners", people(product.owner_role, product.owners)],
      ["Team", people(product.team_role, product.team)],
      ["Support", product.support && contact(product.support)],
      ["Contact", product.support_contact && contact(product.support_contact)],
    ]),
  );
}

function contact(text) {
  if (/\s/.test(text)) return text;
  return outsideLink(/^[^:/?]+@[^:/?]+$/.test(text) ? `mailto:${text}` : text, text);
}

function member(table, signals, contract) {
  return h(
    "section.card",
    { "aria-label": table.name },
    h("header.heading", h("h3", table.name), contract),
    table.description && h("p.written", table.description),
    marks(table, signals),
    columnsTable(table, signals),
  );
}
