// Metadata Export: how each target stands, and below that the export's settings.

import { get, modelOutline } from "../base/api.js";
import { h } from "../base/dom.js";
import { heading, hidesNotice, settingsNotices } from "../base/widgets.js";
import { publishing } from "./publishing.js";
import { exportForm } from "./settings.js";

const SUMMARY = "Each target is kept equal to what its role may read of the model.";

export async function exportView(identity, query, leaving) {
  const [saved, { catalogs }, providers, model] = await Promise.all([
    get("/admin/metadata-export"),
    get("/admin/catalogs"),
    get("/admin/providers"),
    modelOutline(),
  ]);
  const live = saved.problems.length ? null : await publishing(providers, leaving);
  return [
    heading("Metadata Export", SUMMARY, live?.button),
    settingsNotices(identity, saved.problems),
    live?.element,
    h("h2.divider", "Settings"),
    hidesNotice(saved.hides),
    exportForm(identity, saved, { catalogs, providers, model }, query.add),
  ];
}
