import { directionOf, phrase, whole } from "./bidi.js";
import { byId, el } from "./dom.js";

const dialog = byId("dialog");

// Numbers are text boxes, since a number input would round long ids. No box has a maxlength, which cuts what is pasted.
function controlOf(field, id) {
  const shared = { id, name: field.ID, "aria-required": field.Required, "aria-describedby": `${id}-hint ${id}-error` };
  if (field.Choices && field.Kind === "list") {
    const picked = field.Value.split("\n");
    const box = (value) =>
      el("label", {}, el("input", { type: "checkbox", name: field.ID, value, checked: picked.includes(value) }), whole(value));
    return el("div.choices", { id, role: "group", tabindex: -1, "aria-label": field.Label }, field.Choices.map(box));
  }
  if (field.Choices) {
    const option = (value) => el("option", { value, selected: value === field.Value }, value || "Choose…");
    return el("select", shared, ["", ...field.Choices].map(option));
  }
  Object.assign(shared, { dir: "auto" }, field.Sensitive && { "data-sensitive": true, spellcheck: "false", autocomplete: "new-password" });
  if (field.Multiline) return el("textarea", { ...shared, rows: 3 }, field.Value);
  if (field.Sensitive) return el("input", { ...shared, type: "password" });
  const date = field.Kind === "date" && /^(\d{4}-\d\d-\d\d)?$/.test(field.Value);
  return el("input", { ...shared, type: date ? "date" : "text", value: field.Value });
}

function fieldOf(field) {
  const id = `field-${field.ID}`;
  return el("div.field", {},
    el("label", { for: id }, whole(field.Label), !field.Required && el("span.muted", {}, " optional")),
    controlOf(field, id),
    el("p.error", { id: `${id}-error`, "aria-live": "polite" }),
    el("p.hint", { id: `${id}-hint` }, phrase(field.Hint)));
}

function showError({ ID: id }, error) {
  byId(`field-${id}-error`).replaceChildren(phrase(error));
  byId(`field-${id}`).setAttribute("aria-invalid", error !== "");
}

function excessOf(field, value) {
  const { length } = [...value];
  return !field.Choices && length > field.MaxLength ? `This has ${length} characters, and the most is ${field.MaxLength}.` : "";
}

/** Shows a form. send takes its values and resolves to the bot's acknowledgement. */
export function openForm(form, send) {
  const problem = el("p.error", { role: "alert", dir: "ltr" });
  let sending = false;

  function values() {
    const data = new FormData(node);
    return Object.fromEntries(form.Fields.map(({ ID: id }) => [id, data.getAll(id).join("\n")]));
  }

  function showErrors(errorOf) {
    for (const field of form.Fields) showError(field, errorOf(field));
    const first = node.querySelector('[aria-invalid="true"]');
    first?.focus();
    return first !== null;
  }

  function input({ target }) {
    const field = form.Fields.find(({ ID: id }) => id === target.name);
    showError(field, excessOf(field, target.value));
    problem.textContent = "";
  }

  async function submit(event) {
    event.preventDefault();
    const given = values();
    if (sending || showErrors((field) => excessOf(field, given[field.ID]))) return;
    sending = true;
    try {
      const { FieldErrors: errors } = await send(given);
      problem.textContent = "";
      if (errors) showErrors(({ ID: id }) => (Object.hasOwn(errors, id) ? errors[id] : ""));
      else if (node.isConnected) dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    sending = false;
  }

  function keepIfChanged(event) {
    if (JSON.stringify(values()) === untouched) return;
    event.preventDefault();
    problem.textContent = "What you entered is not sent yet. Cancel discards it.";
  }

  const node = el("form", { submit, input, autocomplete: "off", dir: directionOf(form.Submit) },
    el("h2", { id: "form-title" }, whole(form.Title)),
    form.Fields.map(fieldOf),
    problem,
    el("div.buttons", {},
      el("button.button", { type: "button", click: () => dialog.close() }, "Cancel"),
      el("button.button.primary", {}, form.Submit)));
  const untouched = JSON.stringify(values());
  onDismiss = keepIfChanged;
  dialog.replaceChildren(node);
  dialog.showModal();
}

// A browser lets a dialog refuse only the first of two Escapes, so the key itself is stopped. A phone's Back has no key.
let onDismiss;
addEventListener("keydown", (event) => event.key === "Escape" && dialog.open && onDismiss(event));
dialog.addEventListener("cancel", (event) => onDismiss(event));
// A closed form may hold a secret.
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
