// A form of fields: it sends what was changed, and puts each error beside its field.

import { editsElsewhere } from "./conflicts.js";
import { button, fill, h } from "./dom.js";
import { notice } from "./parts.js";
import { state } from "./state.js";

export const changesOf = (fields) =>
  Object.fromEntries(fields.filter((f) => f.isChanged()).map((f) => [f.name, f.read()]));

// `saved` gives the form's values as the config has them now. `submit` gets the version of the
// config that the save rests on, and may throw a Refusal. The last of `content` holds the buttons.
export function form(fields, saved, submit, ...content) {
  const general = h("div.general", { role: "alert", tabindex: -1 });
  const opened = saved();
  let version = state.config.version;
  let sending = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    clear(fields);
    fill(general);
    try {
      // A change to another part of the file is no conflict with what is typed here.
      const isCurrent = state.config.editable && JSON.stringify(saved()) === JSON.stringify(opened);
      await submit(isCurrent ? state.config.version : version);
    } catch (error) {
      show(error);
    } finally {
      sending = false;
    }
  }
  function show(error) {
    const unplaced = Object.keys(error.fields).length ? [] : [error.message];
    for (const [path, message] of Object.entries(error.fields)) {
      const place = find(fields, path.split(/[.[\]]+/).filter(Boolean));
      if (place) place.showError(message);
      else unplaced.push(message);
    }
    const advice = error.status === 409 && state.config.editable ? afterConflict() : [];
    fill(
      general,
      unplaced.map((message) => notice("bad", message, ...advice)),
    );
    const first = element.querySelector(".error:not(:empty)")?.parentElement;
    (first?.querySelector("input, select, textarea, button") ?? general).focus();
  }
  // An edit elsewhere to an option that was changed here too goes only if the user says so.
  function afterConflict() {
    const shown = state.config.version;
    const edits = editsElsewhere(Object.keys(changesOf(fields)), opened, saved());
    if (!edits.length) {
      version = shown;
      return ["Saving again applies your changes to the file as it is now."];
    }
    function overwrite() {
      version = shown;
      element.requestSubmit();
    }
    return [
      "Saving would undo the edits below. To keep them, discard your changes and start again.",
      edits.join("\n"),
      button("Overwrite", overwrite, "danger"),
    ];
  }
  const element = h("form", { novalidate: true, onsubmit }, general, content);
  return element;
}

// The innermost field along a path such as rules[0].priority.
function find(fields, [name, ...rest]) {
  const found = fields.find((f) => f.name === name);
  return found && (find(found.parts?.() ?? [], rest) ?? found);
}

function clear(fields) {
  for (const field of fields) {
    field.showError("");
    clear(field.parts?.() ?? []);
  }
}
