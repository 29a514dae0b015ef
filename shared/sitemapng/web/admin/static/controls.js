// A control for each kind of JSON Schema. Each has an `element` and `read()`, which gives null
// for "not set". Those that hold further fields have `parts()`, to find the place of an error.
// A list or a mapping reads as rows, each with what it `was`, so that its comments stay with it.

import { fill, h, newId } from "./dom.js";
import { followLines } from "./lines.js";
import { described } from "./parts.js";
import { repeated } from "./repeated.js";
import { capital, labelOf } from "./words.js";

const LONG_TEXT = /^(query|sql|script)$/;
const LINE_TYPES = ["string", "integer", "number"];
const isTable = (value) => value?.constructor === Object;
// Other text goes to the server as it is, which says what is wrong with it.
const asNumber = (typed) => (/^-?\d{1,15}(\.\d+)?$/.test(typed) ? Number(typed) : typed);
const unlessEmpty = (value) => (Object.keys(value).length ? value : null);
const asList = (rows, required) => (required || rows.length ? { $list: rows } : null);

// A labelled control, with its help and a place for its error.
export function field(name, schema, value, { required = false, label = labelOf(name) } = {}) {
  const control = controlFor(name, schema, value ?? null, required);
  const [id, helpId, errorId] = [newId(), newId(), newId()];
  const input = control.element;
  const error = h("p.error", { id: errorId });
  const help = schema.description && h("p.help", { id: helpId }, described(schema.description));
  const mark = required && h("span.required", { "aria-hidden": "true" }, "required");
  input.id = id;
  input.setAttribute("aria-describedby", help ? `${errorId} ${helpId}` : errorId);
  if (required && !control.parts) input.setAttribute("aria-required", "true");
  const caption = h("div.caption", {}, h("label", { for: id }, label), mark);
  const element = control.parts
    ? h("fieldset.field.wide", {}, h("legend", {}, label), help, input, error)
    : input.type === "checkbox"
      ? h("div.field.check", {}, input, caption, help, error)
      : h(control.wide ? "div.field.wide" : "div.field", {}, caption, input, error, help);
  const untouched = JSON.stringify(control.read());
  const isChanged = () => JSON.stringify(control.read()) !== untouched;
  return {
    name,
    element,
    isChanged,
    // What the user did not touch goes back exactly as it came.
    read: () => (isChanged() || value === undefined ? control.read() : value),
    parts: control.parts,
    showError(message) {
      // The server starts with the option's name, which the label may spell differently.
      const subject = `${capital(name.replaceAll("_", " "))} `;
      const isNamed = message.startsWith(subject);
      fill(error, isNamed ? `${label} ${message.slice(subject.length)}` : message);
      input.setAttribute("aria-invalid", String(Boolean(message)));
    },
  };
}

// The fields of a table: those that its schema has, and any others that it holds.
export function fieldsOf(schema, values) {
  const known = schema.properties ?? {};
  const unknown = { description: "Not a known option. Empty this field to remove it." };
  return [...new Set([...Object.keys(known), ...Object.keys(values)])].map((name) =>
    field(name, known[name] ?? unknown, values[name], {
      required: schema.required?.includes(name),
    }),
  );
}

function controlFor(name, outer, value, required) {
  const choices = (outer.anyOf ?? [outer]).filter((choice) => choice.type !== "null");
  const lines = choices.find((c) => c.type === "array" && LINE_TYPES.includes(c.items?.type));
  const schema = { ...outer, ...(choices.length === 1 ? choices[0] : {}) };
  const fits = (test) => value === null || test(value);
  const isScalar = (item) => typeof item !== "object";
  if (schema.enum) return choice(schema.enum, schema.default, value, String);
  const words = choices.length === 2 && choices.find((c) => c.enum)?.enum;
  if (words && choices.some((c) => c.type === "boolean")) {
    return choice([...words, true, false], schema.default, value, String);
  }
  const details = choices.length === 2 && choices.find((c) => c.properties);
  if (details && fits((v) => typeof v === "boolean" || isTable(v))) {
    return switchOrTable(details, value);
  }
  if (schema.type === "boolean") {
    return typeof schema.default === "boolean" && fits((v) => typeof v === "boolean")
      ? checkbox(schema.default, value)
      : choice([true, false], null, value, (v) => ({ true: "Yes", false: "No" })[v] ?? v);
  }
  if (lines && fits((v) => [v].flat().every(isScalar))) {
    return lineList({ ...outer, ...lines }, value, required);
  }
  if (schema.items?.properties && fits((v) => Array.isArray(v) && v.every(isTable))) {
    return tableList(schema.items, value ?? [], required);
  }
  if (schema.properties && fits(isTable)) return table(schema, value ?? {});
  if (schema.type === "object" && fits(isTable)) {
    return mapping(name, schema.additionalProperties ?? {}, value ?? {});
  }
  const plain = choices.every((c) => LINE_TYPES.includes(c.type));
  if (plain && fits(isScalar)) return text(name, schema, value, required, choices);
  return anything(schema, value);
}

function text(name, schema, value, required, choices) {
  const numeric = choices.every((c) => c.type !== "string");
  const wide = LONG_TEXT.test(name) || String(value).includes("\n");
  const element = h(wide ? "textarea" : "input", {
    type: !wide && (schema.secret ? "password" : "text"),
    rows: wide && 4,
    inputmode: numeric && "decimal",
    placeholder: schema.default ?? schema.examples?.[0],
    autocomplete: schema.secret ? "new-password" : "off",
    spellcheck: "false",
  });
  element.value = value ?? "";
  // Nobody can see the mark of a saved password here, so typing replaces it.
  if (schema.secret && value !== null) {
    element.addEventListener("beforeinput", () => element.select(), { once: true });
  }
  function read() {
    // Spaces count in a password, a regular expression and the layout of several lines.
    const exact = schema.secret || ["pattern", "replacement"].includes(name);
    const trimmed = element.value.trim();
    const typed = exact || trimmed.includes("\n") ? element.value : trimmed;
    // A replacement must be given, and may be nothing.
    if (typed === "") return required && name === "replacement" ? "" : null;
    return numeric ? asNumber(typed) : typed;
  }
  return { element, read, wide };
}

function checkbox(byDefault, value) {
  const element = h("input", { type: "checkbox", role: "switch", checked: value ?? byDefault });
  // A line that is in the file already stays there, with its comment.
  const read = () => (value === null && element.checked === byDefault ? null : element.checked);
  return { element, read };
}

function choice(known, byDefault, value, say) {
  const values = [null, ...new Set([...known, value ?? known[0]])];
  const unset = byDefault == null ? "Not set" : `Default (${say(byDefault)})`;
  const element = h(
    "select",
    {},
    values.map((v) => h("option", {}, v === null ? unset : say(v))),
  );
  element.selectedIndex = values.indexOf(value);
  return { element, read: () => values[element.selectedIndex] };
}

function lineList(schema, value, required) {
  const given = [value ?? []].flat();
  const element = h("textarea", {
    rows: Math.min(8, Math.max(2, given.length)),
    placeholder: [schema.default ?? []].flat().join("\n") || "One on each line",
    spellcheck: "false",
  });
  const lines = followLines(element, given);
  const parse = schema.items.type === "string" ? String : asNumber;
  const rows = () => lines().map(({ text, was }) => ({ value: parse(text), was }));
  return { element, read: () => asList(rows(), required) };
}

function table(schema, values) {
  const fields = fieldsOf(schema, values);
  const set = () => fields.map((f) => [f.name, f.read()]).filter(([, value]) => value !== null);
  return {
    element: h(
      "div.grid",
      {},
      fields.map((f) => f.element),
    ),
    read: () => unlessEmpty(Object.fromEntries(set())),
    parts: () => fields,
  };
}

// An option that is off, on, or a table of how it is on.
function switchOrTable(schema, value) {
  const on = checkbox(false, value === null ? null : value !== false);
  const details = table(schema, value !== null && isTable(value) ? value : {});
  const show = () => (details.element.hidden = !on.element.checked);
  on.element.addEventListener("change", show);
  show();
  return {
    element: h("div", {}, h("label", {}, on.element, " On"), details.element),
    read: () => (on.element.checked ? (details.read() ?? true) : on.read()),
    parts: details.parts,
  };
}

function tableList(schema, values, required) {
  const noun = schema.title?.toLowerCase() ?? "item";
  const build = (value) => table(schema, value ?? {});
  const { element, items } = repeated(noun, values, build, { ordered: true });
  const rows = () => items.map((item) => ({ value: item.read() ?? {}, was: item.was }));
  return {
    element,
    read: () => asList(rows(), required),
    parts: () => items.map((item, at) => ({ ...item, name: String(at) })),
  };
}

function mapping(option, schema, values) {
  const noun = /^([a-z]+[^se])s$/.exec(option)?.[1] ?? "row";
  const given = values.$table ?? Object.entries(values).map(([name, value]) => ({ name, value }));
  function build({ name, value } = {}) {
    const key = field("name", { type: "string" }, name);
    const own = field("value", schema, value);
    return { element: h("div.grid", {}, key.element, own.element), key, own };
  }
  const { element, items } = repeated(noun, given, build, { ordered: option === "sections" });
  const filled = () => items.filter(({ key, own }) => key.read() || own.read());
  const rows = () =>
    filled().map(({ key, own, was }) => ({
      name: key.read() ?? "",
      value: own.read() ?? "",
      was: was?.name,
    }));
  return {
    element,
    read: () => (filled().length ? { $table: rows() } : null),
    parts: () =>
      items.flatMap((item) => [
        { ...item.own, name: item.key.read() },
        { ...item.key, name: `$name${filled().indexOf(item)}` },
      ]),
  };
}

// Whatever no other control can hold is typed as JSON, or else taken as text.
function anything(schema, value) {
  const typed = Boolean(schema.type ?? schema.anyOf);
  const element = h("input", {
    type: "text",
    placeholder: typed && "As JSON",
    spellcheck: "false",
  });
  element.value =
    typeof value === "string" || value === null ? (value ?? "") : JSON.stringify(value);
  function read() {
    try {
      return JSON.parse(element.value);
    } catch {
      return element.value.trim() || null;
    }
  }
  return { element, read };
}
