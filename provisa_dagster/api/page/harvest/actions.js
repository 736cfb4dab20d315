// What can be done to a connection.

import { send, withQuery } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { fill, h } from "../base/dom.js";
import { go, refresh } from "../base/route.js";
import * as ui from "../base/widgets.js";
import { count, prose, sentence } from "../base/words.js";
import { at } from "./parts.js";

const VERDICTS = {
  ok: ["good", "Connected"],
  unreachable: ["bad", "The source could not be reached"],
  unauthorized: ["bad", "The credential was not accepted"],
  unprepared: ["warn", "Something has to be set first"],
};

/** A button that shows in `outcome` what its work gives, or why that failed. */
export function reporting(outcome, text, failed, work, look) {
  async function run() {
    fill(outcome);
    fill(outcome, await work().catch((error) => ui.failure(failed, error)));
  }
  return ui.button(text, run, { look });
}

/** With `edit`, it tests the connection as it would be once that is saved. */
export async function test(id, edit) {
  const { reach, error, warnings } = await send("POST", at(id, "/test"), edit);
  const cause = error && h("p", prose(sentence(error)));
  return ui.notice(...VERDICTS[reach], cause, ui.bullets(warnings.map(prose)));
}

export async function extract(id) {
  const { number, counts } = await send("POST", at(id, "/snapshots"));
  ui.toast(`Saved snapshot ${number}, of ${count(counts.tables, "table")}.`);
  go("harvest", { connection: id });
}

export async function remove({ id, origin, config: { version } }) {
  const lost = origin === "saved" ? "credentials, snapshots and check results" : "credentials";
  const text = `Its saved ${lost} are forgotten. What was promoted stays in the model.`;
  if (!(await confirmed(`Remove ${id}?`, h("p", text), "Remove", "danger"))) return;
  await send("DELETE", withQuery(at(id), { version }));
  ui.toast(`Removed ${id}.`);
  refresh();
}

export async function reset({ id, config: { version } }) {
  const text = "What was saved here is forgotten, credentials included.";
  if (await confirmed(`Reset ${id}?`, h("p", text), "Reset", "danger"))
    await followFile(id, version);
}

export async function followFile(id, version) {
  await send("POST", withQuery(at(id, "/reset"), { version }));
  ui.toast(`${id} follows the file again.`);
  refresh();
}
