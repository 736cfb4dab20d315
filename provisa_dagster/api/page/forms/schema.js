// Editors made from a provider's JSON Schema, so that a new provider needs no change to the page.

import { h } from "../base/dom.js";
import { button } from "../base/widgets.js";
import { labelOf } from "../base/words.js";
import { choiceField, grouped, secretField, switchField, textField } from "./fields.js";

// An input would drop the line breaks of a PEM or JSON key, or of a query.
const MULTILINE = /(private_key|_json|_pem|certificate|^sql)$/;

/** An editor for each of the object's keys. `context` has the schema's `$defs` and the `roles`. */
export function editorsOf(schema, values, context) {
  const editors = Object.entries(schema.properties).map(([key, property]) => {
    const about = { label: labelOf(key), required: schema.required?.includes(key) };
    if (property.writeOnly) {
      const secret = { ...about, help: property.description };
      return [key, secretField(secret, values[`${key}_set`], { multiline: MULTILINE.test(key) })];
    }
    return [key, editorOf(key, about, property, values[key], context)];
  });
  return Object.fromEntries(editors);
}

/** The editors as one, whose value is an object. `whole` takes the faults that name no key. */
export function combined(editors, whole) {
  return {
    element: whole?.element,
    read() {
      const entries = Object.entries(editors).map(([key, editor]) => [key, editor.read()]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    },
    blame([key, ...rest], message) {
      if (Object.hasOwn(editors, key)) return editors[key].blame(rest, message);
      return whole?.blame([], key === undefined ? message : `\`${key}\`: ${message}`);
    },
  };
}

export const fieldGrid = (editors) =>
  h(
    "div.fields",
    editors.map((editor) => editor.element),
  );

function editorOf(key, named, property, value, context) {
  const schema = resolved(property, context);
  const about = { ...named, help: schema.description };
  if (key === "role" && context.roles.length) {
    return choiceField(about, [["", "No role"], ...context.roles.map(({ id }) => [id, id])], value);
  }
  const choices = schema.enum ?? ("const" in schema && [schema.const]);
  if (choices) {
    const unset = schema.default ? [] : [["", "Not set"]];
    return choiceField(
      about,
      [...unset, ...choices.map((e) => [e, e])],
      value,
      schema.default ?? "",
    );
  }
  if (schema.type === "boolean") return switchField(about, value, schema.default ?? false);
  if (schema.properties) return objectEditor(about, schema, value, context);
  if (schema.type === "array") return listEditor(about, schema, value, context);
  if (schema.type === "object") return mapEditor(about, schema, value, context);
  const numeric = ["number", "integer"].includes(schema.type);
  return textField(about, value, {
    numeric,
    multiline: MULTILINE.test(key),
    placeholder: schema.default,
  });
}

/** The schema behind a reference, or behind "this or null". */
function resolved({ $ref, anyOf, ...own }, context) {
  const inner = $ref ? context.$defs[$ref.split("/").pop()] : anyOf?.find((e) => e.type !== "null");
  return inner ? { ...resolved(inner, context), ...own } : own;
}

function objectEditor(about, schema, value, context) {
  const editors = editorsOf(schema, value ?? {}, context);
  const all = combined(editors, grouped(about, fieldGrid(Object.values(editors))));
  return { ...all, read: () => unlessEmpty(all.read()) };
}

function listEditor(about, schema, values, context) {
  const entry = (value) => editorOf("", { label: "Entry" }, schema.items ?? {}, value, context);
  const { group, rows } = removableRows(about, [values ?? []].flat(), entry);
  const filled = () => rows.filter((row) => row.read() !== undefined);
  // To leave out a list that was written as empty would bring its default back.
  const none = values?.length === 0 ? [] : undefined;
  return {
    element: group.element,
    read: () => unlessEmpty(filled().map((row) => row.read())) ?? none,
    blame: ([index, ...rest], message) => (filled()[index] ?? group).blame(rest, message),
  };
}

function mapEditor(about, schema, values, context) {
  const { group, rows } = removableRows(
    about,
    Object.entries(values ?? {}),
    ([key, value] = []) => {
      const name = textField({ label: "Name" }, key);
      const inner = editorOf(
        "",
        { label: "Value" },
        schema.additionalProperties ?? {},
        value,
        context,
      );
      return { ...inner, name, element: fieldGrid([name, inner]) };
    },
  );
  const named = () => rows.filter((row) => row.name.read());
  return {
    element: group.element,
    read: () =>
      unlessEmpty(Object.fromEntries(named().map((e) => [e.name.read(), e.read() ?? null]))),
    blame: ([key, ...rest], message) =>
      (named().find((row) => row.name.read() === key) ?? group).blame(rest, message),
  };
}

function removableRows(about, values, makeRow) {
  const rows = [];
  const add = button("Add", () => append().querySelector("input, select").focus(), {
    "aria-label": `Add to ${about.label}`,
  });
  const footer = h("div", add);
  const group = grouped(about, footer);
  function append(value) {
    const row = makeRow(value);
    const remove = () => {
      rows.splice(rows.indexOf(row), 1);
      line.remove();
      add.focus();
    };
    const label = { look: "quiet", "aria-label": `Remove from ${about.label}` };
    const line = h("div.row", row.element, button("Remove", remove, label));
    rows.push(row);
    footer.before(line);
    return line;
  }
  for (const value of values) append(value);
  return { group, rows };
}

function unlessEmpty(collection) {
  return Object.keys(collection).length ? collection : undefined;
}
