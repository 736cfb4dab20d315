// The export's settings: whether it runs, to which targets, and when it reconciles.

import { send, withQuery } from "../base/api.js";
import { confirmed } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { go } from "../base/route.js";
import { button, card, folded, toast } from "../base/widgets.js";
import { secretField, switchField, textField } from "../forms/fields.js";
import { settingsForm } from "../forms/form.js";
import { reviewed } from "../forms/review.js";
import { combined, fieldGrid } from "../forms/schema.js";
import { scheduleEditors } from "./schedule.js";
import { targetsEditor } from "./targets.js";

const ROUTE = "/admin/metadata-export";
const ENABLED = {
  label: "Enabled",
  help: "Publish on each change of the model, and on the schedule.",
};
const PUBLIC_URL = {
  label: "Public URL",
  help: "Where people reach this page. Published products link to it.",
};
const WEBHOOK_URL = {
  label: "Webhook URL",
  help: "Is sent a POST when a catalog or a check starts failing, and when it recovers.",
};
const DEADLINE = { label: "Deadline (seconds)", help: "How long one target's publish may take." };

/** `wanted` is a catalog to start a new target for. */
export function exportForm(identity, { config, saved }, choices, wanted) {
  const { version } = config;
  const schedule = scheduleEditors(config);
  const editors = {
    enabled: switchField(ENABLED, config.enabled),
    targets: targetsEditor(config.targets, choices),
    public_url: textField(PUBLIC_URL, config.public_url, { placeholder: location.origin }),
    deadline_seconds: textField(DEADLINE, config.deadline_seconds, { numeric: true }),
    webhook_url: secretField(WEBHOOK_URL, config.webhook_url_set, {}),
    ...schedule.editors,
  };

  async function save(changes) {
    if (changes.targets && !(await reviewed({ export: changes }))) return;
    await send("PUT", ROUTE, { ...changes, version });
    toast("Saved the export's settings.");
    go("export");
  }

  async function reset() {
    const text =
      "What was saved here is forgotten. The file's targets, roles and schedule apply at once.";
    if (!(await confirmed("Reset the export?", h("p", text), "Reset", "danger"))) return;
    await send("POST", withQuery(`${ROUTE}/reset`, { version }));
    toast("The export follows the file again.");
    go("export");
  }

  const resettable = saved.length > 0 && !identity.read_only;
  const form = settingsForm({
    editor: combined(editors),
    home: () => ["metadata_export"],
    content: [
      card("Targets", editors.enabled.element, editors.targets.element),
      card(
        "Schedule",
        h("p.muted", "At these times the whole model is published again, which repairs any drift."),
        schedule.element,
        folded("More settings", fieldGrid([editors.public_url, editors.deadline_seconds])),
      ),
      card("Alerts", fieldGrid([editors.webhook_url])),
    ],
    buttons:
      resettable &&
      button("Reset to the file", () => form.attempt("It was not reset", reset), { look: "quiet" }),
    save,
    readOnly: identity.read_only,
  });
  if (wanted && !identity.read_only) editors.targets.add(wanted);
  form.track();
  return form.element;
}
