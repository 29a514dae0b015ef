// A form of fields: it sends what was changed, and puts each error beside its field.

import { fill, h } from "./dom.js";
import { notice } from "./parts.js";

export const changesOf = (fields) =>
  Object.fromEntries(fields.filter((f) => f.isChanged()).map((f) => [f.name, f.read()]));

// `submit` may throw a Refusal. The last of `content` holds the buttons.
export function form(fields, submit, ...content) {
  const general = h("div.general", { role: "alert", tabindex: -1 });
  let sending = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    clear(fields);
    fill(general);
    try {
      await submit();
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
    const again =
      error.status === 409 && "Saving again applies your changes to the file as it is now.";
    fill(
      general,
      unplaced.map((message) => notice("bad", message, again)),
    );
    const first = element.querySelector(".error:not(:empty)")?.parentElement;
    (first?.querySelector("input, select, textarea, button") ?? general).focus();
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
