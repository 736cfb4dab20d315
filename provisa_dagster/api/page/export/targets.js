// The editor of the export's targets, each with its provider's own fields.

import { fill, h } from "../base/dom.js";
import { linkTo } from "../base/route.js";
import { actions, button } from "../base/widgets.js";
import { providerBadges } from "../catalogs/list.js";
import { grouped } from "../forms/fields.js";
import { combined, editorsOf, fieldGrid } from "../forms/schema.js";

export function targetsEditor(targets, { catalogs, providers, model }) {
  const rows = [];
  const list = h("div.stack");
  const offers = h("div.stack");

  function append(target) {
    const name = catalogs.find((each) => each.id === target.catalog)?.provider;
    const schema = providers.find((each) => each.name === name)?.target_schema ?? {
      properties: {},
    };
    const editors = editorsOf(schema, target, { ...model, $defs: schema.$defs });
    delete editors.catalog;
    const label = { look: "quiet", "aria-label": `Remove the target ${target.catalog}` };
    const title = [target.catalog, name && providerBadges(providers, name)];
    const remover = button("Remove", () => remove(row), label);
    const all = combined(
      editors,
      grouped({ label: title }, fieldGrid(Object.values(editors)), remover),
    );
    const unedited = Object.fromEntries(
      Object.entries(target).filter(([key]) => !(key in editors)),
    );
    const row = { ...all, catalog: target.catalog, read: () => ({ ...unedited, ...all.read() }) };
    row.element.classList.add("target");
    rows.push(row);
    list.append(row.element);
    return row;
  }

  function add(catalog) {
    if (!untargeted().includes(catalog)) return;
    const { element } = append({ catalog });
    offer();
    const first = element.querySelector("select, input, button");
    first.toggleAttribute("data-first", true);
    first.focus();
  }

  function remove(row) {
    rows.splice(rows.indexOf(row), 1);
    row.element.remove();
    offer();
    offers.querySelector("button, a")?.focus();
  }

  function untargeted() {
    return catalogs.map(({ id }) => id).filter((id) => !rows.some((row) => row.catalog === id));
  }

  function offer() {
    const buttons = untargeted().map((id) => button(`Add ${id}`, () => add(id)));
    const first = h("a", { href: linkTo("catalog") }, "Add a catalog");
    fill(
      offers,
      !rows.length && h("p.muted", "No targets yet. ", !catalogs.length && [first, " first."]),
      buttons.length > 0 && actions(buttons),
    );
  }

  for (const target of targets) append(target);
  offer();
  return {
    element: [list, offers],
    add,
    read: () => rows.map((row) => row.read()),
    blame: ([index, ...rest], message) => rows[index]?.blame(rest, message),
  };
}
