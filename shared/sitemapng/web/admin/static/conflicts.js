// What a form would overwrite, if the file was edited elsewhere while it was open.

import { labelOf } from "./words.js";

const keyOf = (value) => JSON.stringify(value ?? null);

// A sentence for each edit elsewhere to one of the options `names`.
export function editsElsewhere(names, opened, now) {
  return names
    .filter((name) => keyOf(opened[name]) !== keyOf(now[name]))
    .flatMap((name) => {
      const [label, before, after] = [labelOf(name), itemsOf(opened[name]), itemsOf(now[name])];
      const edits = [
        ...after.filter((item) => !before.includes(item)).map((item) => `now has ${item}`),
        ...before.filter((item) => !after.includes(item)).map((item) => `no longer has ${item}`),
      ];
      return (edits.length ? edits : ["was rearranged"]).map((edit) => `${label} ${edit}`);
    });
}

function itemsOf(value) {
  if (value == null) return [];
  if (Array.isArray(value)) return value.map(inWords);
  if (typeof value !== "object") return [String(value)];
  const rows = value.$table?.map((row) => [row.name, row.value]) ?? Object.entries(value);
  return rows.map(([name, item]) => `${name}: ${inWords(item)}`);
}

const inWords = (value) => itemsOf(value).join(", ");
