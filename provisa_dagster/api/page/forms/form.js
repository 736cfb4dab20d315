// A form of settings: what was changed in it, and what to show when the server refuses that.

import { fill, h } from "../base/dom.js";
import { refresh } from "../base/route.js";
import { actions, button, failure, faultList, notice, whileBusy } from "../base/widgets.js";
import { clearFaults } from "./fields.js";

/**
 * `editor` reads the whole form. `home()` is the key under which the settings keep it.
 * `save(changes)` gets the keys that were changed, with null for one that was emptied.
 */
export function settingsForm({
  editor,
  home,
  content,
  buttons,
  saveText = "Save",
  save,
  readOnly,
}) {
  const atFirst = editor.read();
  const outcome = h("div.stack", { "aria-live": "polite" });
  const unsaved = h("span.muted", { hidden: true }, "Unsaved changes");
  const submit = h("button.button.primary", { disabled: readOnly }, saveText);
  const element = h(
    "form.stack",
    { novalidate: true, onsubmit, oninput: track, onclick: track },
    h("fieldset.stack", { disabled: readOnly }, content),
    outcome,
    h("div.form-bar", actions(submit, unsaved, buttons)),
  );

  function changes() {
    const now = editor.read();
    const differs = (key) => JSON.stringify(now[key]) !== JSON.stringify(atFirst[key]);
    const keys = Object.keys({ ...atFirst, ...now }).filter(differs);
    return Object.fromEntries(keys.map((key) => [key, now[key] ?? null]));
  }

  function track() {
    unsaved.hidden = !element.toggleAttribute("data-unsaved", Object.keys(changes()).length > 0);
  }

  function onsubmit(event) {
    event.preventDefault();
    whileBusy(submit, () => attempt("Nothing was saved", () => save(changes())));
  }

  /** Shows what `work` gives, or else why it failed, under the title. */
  async function attempt(title, work) {
    clearFaults(element);
    fill(outcome);
    fill(outcome, await work().catch((error) => refusal(title, error)));
    const faulty = element.querySelector("[aria-invalid]");
    if (faulty) faulty.focus();
    else if (outcome.firstChild) outcome.scrollIntoView({ block: "nearest" });
  }

  function refusal(title, error) {
    if (error.code === "conflict") return conflict();
    if (!error.problems?.length) return failure(title, error);
    const prefix = error.code === "invalid_request" ? [] : home();
    const placed = ({ key, message }) =>
      prefix.every((part, index) => key[index] === part) &&
      editor.blame(key.slice(prefix.length), message);
    const unplaced = error.problems.filter((fault) => !placed(fault));
    return notice("bad", title, faultList(unplaced) || h("p", "Mend the marked fields."));
  }

  return { element, changes, attempt, track };
}

function conflict() {
  return notice(
    "bad",
    "Somebody changed these settings while you were editing",
    h("p", "Nothing was saved. Load their version, then make your change again."),
    actions(button("Load their version", refresh)),
  );
}
