// The pieces that several views are made of.

import { button, fill, h, newId } from "./dom.js";
import { capital, number } from "./words.js";

const TOAST_MS = 5000;
let toastTimer;

export function toast(message, kind = "") {
  const element = document.getElementById("toast");
  fill(element, h(kind ? `p.${kind}` : "p", {}, capital(message)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), kind ? 2 * TOAST_MS : TOAST_MS);
}

export const complain = (error) => toast(error.message, "bad");

export function heading(title, lead, ...actions) {
  return h(
    "div.heading",
    {},
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p.muted", {}, lead)),
    actions,
  );
}

export const notice = (kind, title, ...rest) =>
  h(
    `div.notice.${kind}`,
    {},
    h("strong", {}, title),
    rest.map((part) => part && h("p", {}, part)),
  );

// A plugin's description, in which backticks mark code.
export const described = (text) =>
  text.split("`").map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));

export const empty = (title, ...rest) => h("div.card.empty", {}, h("h2", {}, title), rest);

export function tiles(counts) {
  const tile = ([label, value]) =>
    h(
      "div",
      {},
      h("dt", {}, label),
      h("dd", {}, typeof value === "number" ? number(value) : value),
    );
  return h("dl.card.tiles", {}, Object.entries(counts).map(tile));
}

// A modal dialog. Closing it gives the focus back to where it was.
export function openDialog(title, ...content) {
  const id = newId();
  const close = button("×", () => dialog.close(), "quiet.icon", { "aria-label": "Close" });
  const dialog = h(
    "dialog",
    { "aria-labelledby": id, onclose: () => dialog.remove() },
    h("header", {}, h("h2", { id }, title), close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea, pre, footer button")?.focus();
  return dialog;
}
