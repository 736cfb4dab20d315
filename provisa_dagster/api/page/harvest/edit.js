// Adding a connection, or editing one, with its kind's own fields.

import { Refusal, get, send } from "../base/api.js";
import { h } from "../base/dom.js";
import { go, linkTo } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { settingsForm } from "../forms/form.js";
import { combined, editorsOf, fieldGrid } from "../forms/schema.js";
import { test } from "./actions.js";
import { CONNECTIONS, at, backTo, writes } from "./parts.js";

const SELDOM_SET = /^(source|ca_bundle|proxy|retries)$|_(seconds|endpoint|authority|days)$/;

export async function editView(identity, query) {
  const [{ connections }, kinds] = await Promise.all([
    get(CONNECTIONS),
    get("/admin/harvest/kinds"),
  ]);
  const back = backTo("Harvest");
  const existing = connections.find((each) => each.id === query.edit);
  if (query.edit && !existing) return [back, ui.empty("There is no such connection")];
  const kind = kinds.find((each) => each.name === (existing?.kind ?? query.add));
  if (existing && !kind) return [back, ui.empty(`There is no kind “${existing.kind}”`)];
  if (!kind) return [back, ui.heading("Add connection", "Which kind is it?"), chooser(kinds)];
  const taken = connections.map((each) => each.id);
  return [
    back,
    ui.heading([existing?.id ?? "Add connection", ui.badge(kind.title)]),
    ui.settingsNotices(identity, []),
    ui.hidesNotice(existing?.hides ?? []),
    connectionForm(kind, existing, taken, identity.read_only || !writes(identity)),
  ];
}

function chooser(kinds) {
  const tile = ({ name, title }) =>
    h("a.tile", { href: linkTo("harvest", { add: name }) }, h("h2", title), h("span.muted", name));
  return h("div.tiles", kinds.map(tile));
}

function connectionForm({ name: kind, settings_schema: schema }, existing, taken, readOnly) {
  const config = existing?.config ?? {};
  const editors = editorsOf(schema, config, { roles: [], $defs: schema.$defs });
  delete editors.kind;
  if (existing) delete editors.id;
  const editor = combined(editors);

  /** The connection's id and what to send for it. */
  function request() {
    if (existing) return [existing.id, form.changes()];
    const { id, ...settings } = editor.read();
    const message = !id
      ? "give the connection a name"
      : taken.includes(id) && "another connection has it";
    if (message)
      throw new Refusal(400, { code: "invalid_request", problems: [{ key: ["id"], message }] });
    return [id, { ...settings, kind }];
  }

  async function save() {
    const [id, edit] = request();
    if (existing) await send("PUT", at(id), { ...edit, version: config.version });
    else await send("POST", CONNECTIONS, { ...edit, id });
    ui.toast(`Saved ${id}.`);
    go("harvest");
  }

  const tryIt = () => form.attempt("It was not tested", async () => test(...request()));
  const form = settingsForm({
    editor,
    home: () => ["connections", existing?.id ?? editors.id.read()],
    content: sections(editors),
    buttons: !readOnly && ui.button("Test connection", tryIt),
    save,
    readOnly,
  });
  return form.element;
}

function sections({ schedules, checks, ...editors }) {
  const grid = (seldom) =>
    fieldGrid(
      Object.keys(editors)
        .filter((key) => SELDOM_SET.test(key) === seldom)
        .map((key) => editors[key]),
    );
  return [
    ui.card("Connection", grid(false), ui.folded("More settings", grid(true))),
    h("section.card", schedules.element),
    checks && h("section.card", ui.folded("Tests, profiling and freshness", checks.element)),
  ];
}
