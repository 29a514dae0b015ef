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
// Escape, the × and its `dismiss` ask first if `isFilled` says that something would be lost.
export function openDialog(title, content, isFilled = () => false) {
  const id = newId();
  function dismiss(event) {
    event.preventDefault();
    if (!isFilled()) return dialog.close();
    const answers = ["Keep editing", "Discard"];
    ask("Discard your changes?", "This form has not been saved.", answers, () => dialog.close());
  }
  const close = button("×", dismiss, "quiet.icon", { "aria-label": "Close" });
  const dialog = h(
    "dialog",
    {
      "aria-labelledby": id,
      onclose: () => dialog.remove(),
      oncancel: dismiss,
      // A browser lets a page refuse only the first of two cancel events.
      onkeydown: (event) => event.key === "Escape" && dismiss(event),
    },
    h("header", {}, h("h2", { id }, title), close),
    content,
  );
  dialog.dismiss = dismiss;
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea, pre, footer button")?.focus();
  return dialog;
}

// Asks before `act` does something that cannot be undone.
export function ask(question, text, [no, yes], act) {
  function agree() {
    dialog.close();
    act();
  }
  const dialog = openDialog(question, [
    h("div.body", {}, h("p", {}, text)),
    h(
      "footer",
      {},
      button(no, () => dialog.close()),
      button(yes, agree, "primary.danger"),
    ),
  ]);
  dialog.classList.add("narrow");
}
