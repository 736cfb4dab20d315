// The answer to Test connection. Each kind of failure points to another setting.

import { path, send } from "../base/api.js";
import { h } from "../base/dom.js";
import { bullets, notice } from "../base/widgets.js";
import { prose } from "../base/words.js";

const VERDICTS = {
  ok: ["good", "Connected", "The catalog is ready to be published to."],
  unreachable: [
    "bad",
    "The catalog could not be reached",
    "Check its address, and that this server may connect to it.",
  ],
  unauthorized: [
    "bad",
    "The credential was not accepted",
    "Enter it again, and check that it has not expired.",
  ],
  unprepared: [
    "warn",
    "Signed in, but the catalog is not ready",
    "Its admin has something to set up first.",
  ],
};

/** With `edit`, it tests the catalog as it would be once that is saved. */
export async function testConnection(id, edit) {
  const { reach, error, warnings } = await send("POST", path`/admin/catalogs/${id}/test`, edit);
  const [tone, title, advice] = VERDICTS[reach];
  return notice(
    tone,
    title,
    h("p", advice),
    error && h("p.quoted", error),
    bullets(warnings.map(prose)),
  );
}
