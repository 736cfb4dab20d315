// What the next publish would do at a target.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { PAGE, pagedTable } from "../base/paging.js";
import { badge, empty, facts, folded, loaded, notice } from "../base/widgets.js";
import { capitalized, count } from "../base/words.js";
import { assetTable, warningsFold } from "../export/outcome.js";
import { shifts } from "../forms/review.js";

const TONES = { add: "good", change: "info", retire: "bad", keep: "plain" };

export function planTab({ catalog }) {
  const page = async (offset) =>
    (await get("/admin/plan", { catalog, offset, limit: PAGE })).targets[0];
  return loaded(async () => {
    const plan = await page(0);
    const load = async (offset) => {
      const { total, items } = offset ? await page(offset) : plan;
      return { total, rows: items.map(row) };
    };
    const figures = Object.keys(TONES).map((key) => [
      `To ${key}`,
      plan.counts[key].toLocaleString(),
    ]);
    return [
      consents(plan),
      h(
        "section.card",
        facts(figures, "figures"),
        plan.widens.total > 0 &&
          folded(
            "What it would show for the first time",
            shifts("Newly shown", "warn", plan.widens),
          ),
        warningsFold(plan.warnings),
      ),
      await pagedTable(
        "Plan",
        ["Action", "Asset", "Kind", "Detail"],
        load,
        empty("Nothing to publish"),
      ),
    ];
  });
}

function consents({ mass_retire: mass, needs_allow_widening: held }) {
  const left =
    mass && `${mass.vanished} of ${count(mass.published, "published table")} have left the model.`;
  return [
    mass &&
      notice("warn", "Retiring them needs consent", h("p", left, " A publish will ask for it.")),
    held.length > 0 && notice("warn", "Sharing these needs consent", assetTable("Held back", held)),
  ];
}

function row({ action, asset, kind, withheld, changes }) {
  return [
    badge(capitalized(action), TONES[action]),
    h("code.name", asset),
    kind.replaceAll("_", " "),
    h("span.muted", withheld ? "The role may no longer read it" : changes.join(", ")),
  ];
}
