// One row of the table, with its switch and its priority.

import { fill, h, newId } from "../dom.js";
import { complain } from "../parts.js";
import { change } from "../state.js";
import { capital, readable } from "../words.js";

// `onSwitched` gets the entries of all spellings of the page, for which a switch holds.
export function entryRow(entry, base, onSwitched) {
  const origin = base.split("/", 3).join("/");
  const path = readable(
    entry.url.startsWith(`${origin}/`) ? entry.url.slice(origin.length) : entry.url,
  );
  const why = h("span.badge");
  const advice = h("p.muted", { "aria-live": "polite" });
  const error = h("p.error", { id: newId(), role: "alert" });
  const listed = h("input", {
    type: "checkbox",
    role: "switch",
    "aria-label": `List ${path}`,
    onchange: () => send("enabled", listed.checked),
  });
  const priority = h("input", {
    type: "text",
    inputmode: "decimal",
    autocomplete: "off",
    placeholder: "–",
    "aria-label": `Priority of ${path}`,
    "aria-describedby": error.id,
    onchange: () => send("priority", priority.value),
  });

  async function send(option, value) {
    fill(error);
    priority.ariaInvalid = null;
    try {
      entry = await change("switch", { row: entry.id, url: entry.url, option, value });
      onSwitched(entry.spellings, option);
    } catch (refusal) {
      if (refusal.fields.priority) {
        priority.ariaInvalid = "true";
        return fill(error, refusal.fields.priority);
      }
      complain(refusal);
    }
    show(option);
  }

  // After a change only its own control is set: the user may be typing in the other.
  function show(option) {
    if (option !== "priority") listed.checked = entry.listed;
    if (option !== "enabled") priority.value = entry.priority ?? "";
    listed.disabled = priority.disabled = !entry.switchable;
    priority.classList.toggle("own", entry.priority_set);
    row.classList.toggle("out", !entry.listed);
    fill(why, !entry.listed && capital(entry.why));
    fill(advice, entry.needs_build && "To list it again, build the site, then choose Run now.");
  }

  const row = h(
    "tr",
    {},
    h("td", {}, listed),
    h(
      "th",
      { scope: "row" },
      h("span.url", { title: entry.url }, path),
      why,
      advice,
      entry.title && h("p.muted", {}, entry.title),
    ),
    h("td", {}, entry.section),
    h("td", { title: entry.origin }, entry.provider),
    h(
      "td.date",
      {},
      entry.lastmod &&
        h("time", { datetime: entry.lastmod, title: entry.lastmod }, entry.lastmod.slice(0, 10)),
      h("p.muted", {}, entry.dated_by),
    ),
    h("td", {}, priority, error),
  );
  show();
  function update(changed, option) {
    entry = changed;
    show(option);
  }
  return { element: row, update };
}
