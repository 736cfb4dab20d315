// Adding a catalog, or editing one, with its provider's own fields.

import { Refusal, get, modelOutline, path, send } from "../base/api.js";
import { h } from "../base/dom.js";
import { go, linkTo } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { prose } from "../base/words.js";
import { settingsForm } from "../forms/form.js";
import { reviewed } from "../forms/review.js";
import { combined, editorsOf, fieldGrid } from "../forms/schema.js";
import { testConnection } from "./connection.js";
import { domainsField } from "./domains.js";
import { providerBadges } from "./list.js";

const SELDOM_SET =
  /^(namespace|connections|ca_bundle|proxy|retries|quotas)$|_(seconds|endpoint)$|^requests_per_/;
const UNUSED_BY_MODE = {
  api_key: ["token", "username", "client_id", "client_secret"],
  bearer: ["api_key", "username", "client_id", "client_secret"],
  basic: ["api_key", "client_id", "client_secret"],
  oauth: ["api_key", "username", "token"],
};

export async function catalogView(identity, query) {
  const [{ catalogs }, providers, model] = await Promise.all([
    get("/admin/catalogs"),
    get("/admin/providers"),
    modelOutline(),
  ]);
  const back = h("a.back", { href: linkTo("catalogs") }, "Catalogs");
  const existing = catalogs.find((each) => each.id === query.id);
  if (query.id && !existing) return [back, ui.empty("There is no such catalog")];
  const provider = providers.find((each) => each.name === (existing ?? query).provider);
  if (existing && !provider)
    return [back, ui.empty(`The provider ${existing.provider} is not installed`)];
  if (!provider) return [back, ui.heading("Add catalog", "Which kind is it?"), chooser(providers)];
  return [
    back,
    ui.heading(
      [existing?.id ?? "Add catalog", providerBadges(providers, provider.name)],
      prose(provider.catalog_schema.description ?? "").filter(Boolean),
    ),
    ui.settingsNotices(identity, []),
    ui.hidesNotice(existing?.hides ?? []),
    catalogForm({ identity, provider, model, existing, taken: catalogs.map((each) => each.id) }),
  ];
}

/** A provider that answers to two names is offered once. */
function chooser(all) {
  const providers = all.filter((each) => each === all.find(({ title }) => title === each.title));
  const tile = ({ name, title, beta }) =>
    h(
      "a.tile",
      { href: linkTo("catalog", { provider: name }) },
      h("h2", title, beta && ui.badge("Beta", "warn")),
      h("span.muted", name),
    );
  return h("div.tiles", providers.toSorted((a, b) => a.title.localeCompare(b.title)).map(tile));
}

function catalogForm({ identity, provider, model, existing, taken }) {
  const config = existing?.config ?? {};
  const schema = provider.catalog_schema;
  const editors = editorsOf(schema, config, { ...model, $defs: schema.$defs });
  editors.domains = domainsField(model.domains, existing ? config.domains : ["*"]);
  delete editors.provider;
  if (existing) delete editors.id;
  const editor = combined(editors);

  /** The catalog's id and what to send for it. */
  function request() {
    if (existing) return [existing.id, form.changes()];
    const { id, ...settings } = editor.read();
    const message = !id
      ? "give the catalog a name"
      : taken.includes(id) && "another catalog has it";
    if (message)
      throw new Refusal(400, { code: "invalid_request", problems: [{ key: ["id"], message }] });
    return [id, { ...settings, provider: provider.name }];
  }

  async function save() {
    const [id, edit] = request();
    if (existing?.targeted && edit.domains && !(await reviewed({ catalogs: { [id]: edit } })))
      return;
    if (existing)
      await send("PUT", path`/admin/catalogs/${id}`, { ...edit, version: config.version });
    else await send("POST", "/admin/catalogs", { ...edit, id });
    ui.toast(`Saved ${id}.`);
    go("catalogs");
  }

  const test = () => form.attempt("It was not tested", async () => testConnection(...request()));
  const form = settingsForm({
    editor,
    home: () => ["catalogs", existing?.id ?? editors.id.read()],
    content: sections(editors, schema),
    buttons: ui.button("Test connection", test),
    save,
    readOnly: identity.read_only,
  });
  if (editors.auth_mode) hideUnusedCredentials(editors, config);
  return form.element;
}

function sections({ domains, ...editors }, schema) {
  const seldom = (key) =>
    !schema.required.includes(key) &&
    (SELDOM_SET.test(key) || schema.properties[key].type === "object");
  const grid = (wanted) =>
    fieldGrid(
      Object.keys(editors)
        .filter(wanted)
        .map((key) => editors[key]),
    );
  return [
    ui.card(
      "Connection",
      grid((key) => !seldom(key)),
      ui.folded("More settings", grid(seldom)),
    ),
    h("section.card", domains.element),
  ];
}

/** One that holds something stays in view, so that it can be cleared. */
function hideUnusedCredentials(editors, config) {
  function update() {
    const unused = UNUSED_BY_MODE[editors.auth_mode.control.value] ?? [];
    for (const [key, { element, read }] of Object.entries(editors)) {
      element.hidden = unused.includes(key) && !read() && !config[`${key}_set`];
    }
  }
  editors.auth_mode.control.addEventListener("change", update);
  update();
}
