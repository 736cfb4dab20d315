// Editors of single values. Every editor is `{element, read, blame}`:
// `read()` gives undefined for "not set", and `blame(path, message)` shows a fault beside its field.

import { h, uniqueId } from "../base/dom.js";
import { badge } from "../base/widgets.js";
import { prose, sentence } from "../base/words.js";

const UNCORRECTED = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

export function textField(about, value, { numeric = false, multiline, ...attributes } = {}) {
  const inputmode = numeric && "decimal";
  const input = multiline
    ? h("textarea", { rows: 4, ...UNCORRECTED, ...attributes }, value)
    : h("input", { type: "text", value, inputmode, ...UNCORRECTED, ...attributes });
  return labelled(about, input, () => {
    if (input.value === input.defaultValue) return value ?? undefined;
    const text = input.value.trim();
    return numeric && text && Number.isFinite(Number(text)) ? Number(text) : text || undefined;
  });
}

/** `choices` are `[value, text]`. A value that is not among them is offered too, and so is kept. */
export function choiceField(about, choices, value, fallback = "") {
  const first = value ?? fallback;
  const all = choices.some(([each]) => each === first) ? choices : [[first, first], ...choices];
  const options = all.map(([each, text]) =>
    h("option", { value: each, selected: each === first }, text),
  );
  const select = h("select", options);
  return labelled(about, select, () =>
    select.value === String(first) ? (value ?? undefined) : select.value || undefined,
  );
}

export function switchField(about, value, fallback = false) {
  // A file may hold a word such as `yes`, or a reference to a variable.
  if (!/^(true|false)$/i.test(value ?? fallback)) return textField(about, value);
  const input = h("input", { type: "checkbox", checked: /true/i.test(value ?? fallback) });
  const editor = labelled(about, input, () =>
    input.checked === input.defaultChecked ? (value ?? undefined) : input.checked,
  );
  editor.element.classList.add("switch");
  return editor;
}

/** Reads as undefined to keep the credential, and as null to clear it. */
export function secretField(about, isSet, { multiline }) {
  const attributes = { ...UNCORRECTED, placeholder: isSet && "Leave empty to keep it" };
  const input = multiline
    ? h("textarea", { rows: 3, ...attributes })
    : h("input", { type: "password", ...attributes, autocomplete: "new-password" });
  const onchange = () => (input.disabled = clear.checked);
  const clear = h("input", { type: "checkbox", onchange, "aria-label": `Clear ${about.label}` });
  const aside = [
    isSet ? badge("Set", "good") : badge("Not set"),
    isSet && h("label.tick.push", clear, "Clear"),
  ];
  const read = () => (clear.checked ? null : input.value.trim() || undefined);
  return labelled({ ...about, aside }, input, read);
}

/** Several controls under one name. */
export function grouped({ label, help }, ...content) {
  const element = h(
    "fieldset.group",
    h("legend", label),
    help && h("p.help", prose(help)),
    content,
  );
  return { element, blame: blamer(element, () => element.querySelector("input, select, button")) };
}

export function clearFaults(form) {
  for (const each of form.querySelectorAll(".fault")) each.remove();
  for (const each of form.querySelectorAll("[aria-invalid]")) each.ariaInvalid = null;
}

function labelled({ label, help, required, aside }, control, read) {
  const [id, helpId] = [uniqueId(), uniqueId()];
  control.id = id;
  if (required) control.ariaRequired = "true";
  if (help) control.setAttribute("aria-describedby", helpId);
  const element = h(
    "div.field",
    h("div.label", h("label", { for: id }, label), required && h("span.help", "required"), aside),
    control,
    help && h("p.help", { id: helpId }, prose(help)),
  );
  return { element, control, read, blame: blamer(element, () => control) };
}

function blamer(element, findControl) {
  return (_path, message) => {
    const fault = h("p.fault", { id: uniqueId() }, prose(sentence(message)));
    const control = findControl();
    const described = control.getAttribute("aria-describedby") ?? "";
    control.setAttribute("aria-describedby", `${fault.id} ${described}`);
    control.ariaInvalid = "true";
    if (control.parentElement === element) control.after(fault);
    else element.append(fault);
    element.hidden = false;
    element.closest("details")?.setAttribute("open", "");
    return true;
  };
}
