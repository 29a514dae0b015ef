// The rows of a list or a table in a form, which can be added, removed and moved.

import { button, fill, h } from "./dom.js";

// `build` makes the control of one value. Only rows that are `ordered` can move.
export function repeated(noun, values, build, { ordered }) {
  const items = [];
  const list = h("div.items");

  function markEnds() {
    items.forEach(({ up, down }, at) => {
      up.ariaDisabled = String(at === 0);
      down.ariaDisabled = String(at === items.length - 1);
    });
  }

  function changed() {
    markEnds();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function append(value) {
    const item = { ...build(value), was: value };
    const error = h("p.error");
    function remove() {
      items.splice(items.indexOf(item), 1);
      row.remove();
      add.focus();
      changed();
    }
    function move(step) {
      const at = items.indexOf(item);
      const neighbour = list.children[at + step];
      if (!neighbour) return;
      [items[at], items[at + step]] = [items[at + step], item];
      // Moving the row itself would take the focus from its button.
      if (step < 0) row.after(neighbour);
      else row.before(neighbour);
      document.activeElement.scrollIntoView({ block: "nearest" });
      changed();
    }
    const tool = (sign, label, act) =>
      button(sign, act, "quiet.icon", { "aria-label": label, title: label });
    item.up = tool("↑", `Move this ${noun} up`, () => move(-1));
    item.down = tool("↓", `Move this ${noun} down`, () => move(1));
    item.showError = (message) => fill(error, message);
    const tools = [tool("×", `Remove this ${noun}`, remove), ordered && [item.up, item.down]];
    const row = h("div.item", {}, item.element, h("div.tools", {}, tools), error);
    items.push(item);
    list.append(row);
    return row;
  }

  function addRow() {
    append().querySelector("input, textarea, select").focus();
    changed();
  }

  const add = button(`Add ${noun}`, addRow, "small");
  values.forEach((value) => append(value));
  markEnds();
  return { element: h("div", {}, list, add), items };
}
