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

const day = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
const formats = {
  short: new Intl.DateTimeFormat(undefined, day),
  full: new Intl.DateTimeFormat(undefined, { ...day, year: "numeric", timeZoneName: "short" }),
};

/** A moment, in the reader's own zone. */
export const timeOf = (datetime, format = "full") => el("time", { datetime, dir: "auto" }, formats[format].format(new Date(datetime)));

export function avatar(person) {
  if (!person) return el("img.avatar", { src: "assets/icon.svg", alt: "" });
  return el("span.avatar", { "data-colour": person.colour, "aria-hidden": true }, person.initials);
}
