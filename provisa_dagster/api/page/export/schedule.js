// The reconcile schedule, with the times at which it would next fire.

import { get } from "../base/api.js";
import { h, uniqueId } from "../base/dom.js";
import { afterTyping } from "../base/paging.js";
import { show } from "../base/widgets.js";
import { moment } from "../base/words.js";
import { clearFaults, textField } from "../forms/fields.js";
import { combined, fieldGrid } from "../forms/schema.js";

const CRON = {
  label: "Cron",
  help: "Five fields, such as `0 6 * * *`, or a word such as `@daily`.",
};
const ZONE = { label: "Time zone", help: "An IANA name, such as `Europe/Paris`." };
const WHEN = {
  weekday: "short",
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "numeric",
  minute: "2-digit",
};

export function scheduleEditors(config) {
  const list = uniqueId();
  const zones = h(
    "datalist",
    { id: list },
    Intl.supportedValuesOf("timeZone").map((e) => h("option", e)),
  );
  const editors = {
    reconcile_cron: textField(CRON, config.reconcile_cron, { class: "code" }),
    reconcile_timezone: textField(ZONE, config.reconcile_timezone, { list }),
  };
  const times = h("div.stack", { "aria-live": "polite" });
  const grid = fieldGrid(Object.values(editors));

  async function nextTimes() {
    const [cron, timezone] = Object.values(editors).map((editor) => editor.read());
    if (!cron || `${cron}${timezone}`.includes("${")) return null;
    const answer = await get("/admin/cron", { cron, timezone, count: 4 }).catch((error) => {
      if (!error.problems?.length) throw error;
      return error;
    });
    clearFaults(grid);
    for (const { key, message } of answer.problems ?? [])
      combined(editors).blame(key.slice(1), message);
    if (!answer.next) return null;
    const items = answer.next.map((iso) =>
      h("li", moment(iso, { ...WHEN, timeZone: answer.timezone })),
    );
    return [h("h3", "Next times"), h("ol.times", { "aria-label": "Next times" }, items)];
  }

  afterTyping(grid, () => show(times, nextTimes));
  show(times, nextTimes);
  return { editors, element: [grid, zones, times] };
}
