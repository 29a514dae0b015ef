// The instances of each kind of plugin, and the types that are installed.

import { button, h, region } from "../dom.js";
import { complain, heading } from "../parts.js";
import { change, state } from "../state.js";
import { capital, plural } from "../words.js";
import { confirmDelete, editInstance } from "./instance.js";

const KINDS = {
  providers: ["Where the URLs come from.", "No provider yet. Choose a type below to add one."],
  transforms: ["Changes to every entry, in this order.", "No transform. Most sites need none."],
  writers: ["The files that an export writes."],
};
const DEFAULT_WRITER = { name: "xml", type: "xml", options: {}, isDefault: true };

export function pluginsView() {
  const holder = h("div.kinds");
  const show = region(holder, () => Object.keys(KINDS).map(section));
  const lead = "Providers find the URLs, transforms change them, and writers write the files.";
  return {
    element: h("div", {}, heading("Plugins", lead), holder),
    update: () => show(state.config.version, state.setup.project),
  };
}

function section(kind) {
  const [lead, none] = KINDS[kind];
  const own = state.config[kind];
  const instances = own.length || kind !== "writers" ? own : [DEFAULT_WRITER];
  const project = kind === "providers" && state.setup.project;
  return h(
    "section.card.kind",
    { "aria-label": capital(kind) },
    h("header", {}, h("h2", {}, capital(kind)), h("p.muted", {}, lead)),
    instances.length || project
      ? h(
          "ul.instances",
          {},
          project && projectRow(project),
          instances.map((instance) => instanceRow(kind, instance, instances)),
        )
      : h("p.none.muted", {}, none),
    h(
      "div.available",
      {},
      h("h3", {}, `Add a ${kind.slice(0, -1)}`),
      h(
        "ul.types",
        {},
        state.catalog[kind].map((type) => typeCard(kind, type)),
      ),
    ),
  );
}

function projectRow(file) {
  const summary = h("p.muted", {}, `The pages of ${file}. Further providers add to them.`);
  return h("li", {}, h("div", {}, h("strong", {}, "Zensical project"), summary));
}

function instanceRow(kind, instance, all) {
  const named = (verb) => ({ "aria-label": `${verb} ${kind.slice(0, -1)} ${instance.name}` });
  const summary = instance.isDefault ? "The default: sitemap.xml" : summarise(instance.options);
  // The switches stay last, where they see URLs as the table shows them.
  const movable = all.filter(({ name }) => kind !== "transforms" || name !== "switches");
  const at = movable.indexOf(instance);
  function mover(arrow, label, step) {
    const can = Boolean(movable[at + step]);
    const move = () => can && change("move", { kind, name: instance.name, step }).catch(complain);
    const attributes = { ...named(label), title: label, "aria-disabled": String(!can) };
    return button(arrow, move, "small", attributes);
  }
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("strong", {}, instance.name),
      h("span.badge", {}, instance.type || "no type"),
      h("p.muted.summary", {}, summary),
    ),
    at >= 0 && movable.length > 1 && [mover("↑", "Move up", -1), mover("↓", "Move down", 1)],
    button("Edit", () => editInstance(kind, instance), "small", named("Edit")),
    !instance.isDefault &&
      button("Delete", () => confirmDelete(kind, instance), "small.danger", named("Delete")),
  );
}

function summarise({ type, ...options }) {
  const say = (value) => {
    if (typeof value !== "object") return value;
    const items = Object.values(value);
    const simple = Array.isArray(value) && items.every((item) => typeof item !== "object");
    return simple ? items.join(", ") : plural(items.length, "item");
  };
  const said = Object.entries(options).map(([name, value]) => `${name}: ${say(value)}`);
  return said.join(" · ") || "With its default options";
}

function typeCard(kind, type) {
  const content = [
    h(
      "span.name",
      {},
      h("strong", {}, type.name),
      h("small", {}, `${type.package} ${type.version}`),
    ),
    h("span.muted", {}, type.description),
  ];
  const add = () => editInstance(kind, { type: type.name, options: {} });
  const label = {
    "aria-label": `Add ${type.name} ${kind.slice(0, -1)}`,
    "aria-description": type.description,
  };
  return h("li", {}, button(content, add, "type", label));
}
