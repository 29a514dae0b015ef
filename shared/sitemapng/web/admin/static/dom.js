// Elements are built, never parsed from text, so whatever a user or a crawl supplies stays text.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(label, onclick, kind = "", attributes = {}) {
  return h(kind ? `button.${kind}` : "button", { type: "button", onclick, ...attributes }, label);
}

let ids = 0;
export const newId = () => `id${++ids}`;

// Returns a function that rebuilds `element` only when its inputs differ, so that focus stays.
export function region(element, build) {
  let shown;
  return (...inputs) => {
    const key = JSON.stringify(inputs);
    if (key === shown) return;
    shown = key;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, build(...inputs));
    if (focused) {
      const controls = [...element.querySelectorAll("button, a")];
      const twin = controls.find((control) => nameOf(control) === nameOf(focused));
      (twin ?? document.querySelector("h1"))?.focus({ preventScroll: true });
    }
  };
}

const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;
