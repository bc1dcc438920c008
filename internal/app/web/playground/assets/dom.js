// Every string on the page passes through here, and becomes a text node or an attribute.

export const byId = (id) => document.getElementById(id);

/** el("p.note", {dir: "auto"}, "text", child). Attributes and children that are false or null are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** Replaces a node's children, and keeps the focus on the control with the same data-key. */
export function fill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.filter(Boolean));
  if (!focused || focused === parent) return;
  const twin = [...parent.querySelectorAll("[data-key]")].find((node) => node.dataset.key === focused.dataset.key);
  (twin ?? parent).focus({ preventScroll: true });
}

const rightToLeft = /([\p{sc=Arabic}\p{sc=Hebrew}](?:[\p{sc=Arabic}\p{sc=Hebrew}\p{M} ]*[\p{sc=Arabic}\p{sc=Hebrew}\p{M}])?)/u;

/** Fixed-width text. Right-to-left words are isolated, so that the values around them keep their order. */
export const pre = (text, attributes) =>
  el("pre", attributes, text.split(rightToLeft).map((run, i) => (i % 2 ? el("bdi", {}, run) : run)));

export function avatar(person) {
  if (!person) return el("img.avatar", { src: "assets/icon.svg", alt: "" });
  return el("span.avatar", { "data-colour": person.colour, "aria-hidden": true }, person.initials);
}
