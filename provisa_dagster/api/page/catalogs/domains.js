// The editor of a catalog's domains: all of them, or those that are ticked.

import { h } from "../base/dom.js";
import { grouped } from "../forms/fields.js";

const ALL = "*";
const ABOUT = {
  label: "Domains it serves",
  help: "Each comes with its subdomains. Of these, the catalog gets what its target's role may read.",
};

export function domainsField(domains, value) {
  const chosen = [value ?? []].flat();
  const ids = new Set([ALL, ...domains.filter((e) => !e.built_in).map((e) => e.id), ...chosen]);
  const boxes = [...ids].map((id) =>
    h("input", { type: "checkbox", value: id, checked: chosen.includes(id), onchange: update }),
  );
  const [all, ...others] = boxes;
  function update() {
    for (const box of others) box.disabled = all.checked;
  }
  update();
  const ticks = boxes.map((box) => h("label.tick", box, box === all ? "All domains" : box.value));
  return {
    ...grouped(ABOUT, h("div.ticks", ticks)),
    read: () => (all.checked ? [ALL] : others.filter((box) => box.checked).map((box) => box.value)),
  };
}
