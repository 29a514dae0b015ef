// The dialogs that create, edit and delete one instance of a plugin.

import { field, fieldsOf } from "../controls.js";
import { button, h } from "../dom.js";
import { changesOf, form } from "../form.js";
import { ask, complain, described, openDialog, toast } from "../parts.js";
import { change, state } from "../state.js";

// Each item of a list is a row of controls, and a browser draws only so many quickly.
const MAX_ITEMS = 200;

export function editInstance(kind, instance) {
  const create = !instance.name;
  const type = state.catalog[kind].find((known) => known.name === instance.type);
  const schema = type?.schema ?? repairSchema(kind, instance.options);
  const values = { ...instance.options };
  if (type) delete values.type;
  const isLong = (list) => list?.length > MAX_ITEMS && typeof list[0] === "object";
  const long = Object.keys(values).find((key) => isLong(values[key]));
  if (long) {
    const cure = instance.name === "switches" ? "the table on the Run page" : state.config.file;
    return toast(`A form shows up to ${MAX_ITEMS} ${long}. Change these in ${cure}.`, "bad");
  }
  const options = fieldsOf(schema, values);
  const name = field(
    "$name",
    { type: "string", description: "Its name in the config." },
    instance.name ?? freeName(kind, instance.type),
    { required: true, label: "Name" },
  );
  const hadWriters = state.config.writers.length > 0;
  const inConfig = () =>
    state.config[kind].find(({ name }) => name === instance.name)?.options ?? {};

  async function save(version) {
    const all = Object.fromEntries(options.map((option) => [option.name, option.read()]));
    const body = create
      ? { kind, create, name: name.read() ?? "", changes: { type: instance.type, ...all } }
      : { kind, name: instance.name, changes: changesOf(fields) };
    await change("instance", body, version);
    dialog.close();
    const saved = name.read();
    document.querySelector(`[aria-label="${CSS.escape(`Edit ${noun} ${saved}`)}"]`)?.focus();
    const kept = !hadWriters && state.config.writers.length > 1;
    toast(`Saved ${saved}.${kept ? " The default XML writer is kept as well." : ""}`);
  }

  const noun = kind.slice(0, -1);
  const isCommon = (option) => type?.common.includes(option.name);
  const grid = (fields) =>
    h(
      "div.grid",
      {},
      fields.map((f) => f.element),
    );
  const common = options.filter(isCommon);
  const body = h(
    "div.body",
    {},
    type && h("p.muted", {}, described(type.description)),
    grid([name, ...options.filter((option) => !isCommon(option))]),
    common.length > 0 && [h("h3", {}, `Options of every ${noun}`), grid(common)],
    JSON.stringify(values).includes("[hidden-") &&
      h(
        "p.help",
        {},
        "Saved passwords are not shown. Leave one as it is to keep it, or type a new one in its place.",
      ),
  );
  const footer = h(
    "footer",
    {},
    button("Cancel", (click) => dialog.dismiss(click)),
    h("button.primary", { type: "submit" }, instance.name ? "Save" : `Add ${noun}`),
  );
  const title = instance.name ? `Edit ${instance.name}` : `New ${instance.type} ${noun}`;
  const fields = [name, ...options];
  const isFilled = () => fields.some((f) => f.isChanged());
  const dialog = openDialog(title, form(fields, inConfig, save, body, footer), isFilled);
  dialog.querySelector("input:focus")?.select();
}

export function confirmDelete(kind, instance) {
  const { version, file } = state.config;
  async function remove() {
    try {
      await change("delete", { kind, name: instance.name }, version);
      toast(`Deleted ${instance.name}.`);
    } catch (error) {
      complain(error);
    }
  }
  const consequence =
    (kind === "writers" &&
      state.config.writers.length === 1 &&
      "The default XML writer takes its place.") ||
    (kind === "transforms" &&
      instance.name === "switches" &&
      "Every entry that you switched off is listed again.");
  const text = [`This removes it and its options from ${file}. `, consequence];
  ask(`Delete ${instance.name}?`, text, ["Cancel", "Delete"], remove);
}

// For an instance whose type is not installed: the type can be chosen, and the rest is kept.
function repairSchema(kind, options) {
  const type = {
    enum: state.catalog[kind].map((known) => known.name),
    description: "The type in the config is not installed.",
  };
  return {
    properties: { ...Object.fromEntries(Object.keys(options).map((key) => [key, {}])), type },
  };
}

function freeName(kind, stem) {
  const taken = state.config[kind].map((instance) => instance.name);
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
  return name;
}
