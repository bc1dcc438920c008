import { byId, el } from "./dom.js";

const dialog = byId("dialog");

// Numbers are text boxes, since a number input would round long ids.
function controlOf(field, id) {
  const shared = { id, name: field.ID, "aria-required": field.Required, "aria-describedby": `${id}-hint ${id}-error` };
  if (field.Choices && field.Kind === "list") {
    const picked = field.Value.split("\n");
    const box = (value) =>
      el("label", {}, el("input", { type: "checkbox", name: field.ID, value, checked: picked.includes(value) }), el("bdi", {}, value));
    return el("div.choices", { id, role: "group", tabindex: -1, "aria-label": field.Label }, field.Choices.map(box));
  }
  if (field.Choices) {
    const option = (value) => el("option", { value, selected: value === field.Value }, value || "Choose…");
    return el("select", shared, ["", ...field.Choices].map(option));
  }
  Object.assign(shared, { dir: "auto", maxlength: field.MaxLength });
  if (field.Multiline) return el("textarea", { ...shared, rows: 3 }, field.Value);
  const date = field.Kind === "date" && /^(\d{4}-\d\d-\d\d)?$/.test(field.Value);
  return el("input", { ...shared, type: date ? "date" : "text", value: field.Value });
}

function fieldOf(field) {
  const id = `field-${field.ID}`;
  return el("div.field", {},
    el("label", { for: id }, el("bdi", {}, field.Label), !field.Required && el("span.muted", {}, " optional")),
    controlOf(field, id),
    el("p.error", { id: `${id}-error`, dir: "auto" }),
    el("p.hint", { id: `${id}-hint`, dir: "auto" }, field.Hint));
}

function showErrors(fields, errors) {
  for (const { ID: id } of fields) {
    const error = Object.hasOwn(errors, id) ? errors[id] : "";
    byId(`field-${id}-error`).textContent = error;
    byId(`field-${id}`).setAttribute("aria-invalid", error !== "");
  }
  dialog.querySelector('[aria-invalid="true"]')?.focus();
}

/** Shows a form. send takes its values and resolves to the bot's acknowledgement. */
export function openForm(form, send) {
  const problem = el("p.error", { role: "alert" });
  let sending = false;
  async function submit(event) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    const data = new FormData(event.target);
    try {
      const ack = await send(Object.fromEntries(form.Fields.map(({ ID: id }) => [id, data.getAll(id).join("\n")])));
      problem.textContent = "";
      if (ack.FieldErrors) showErrors(form.Fields, ack.FieldErrors);
      else dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    sending = false;
  }
  dialog.replaceChildren(el("form", { submit, autocomplete: "off" },
    el("h2", { id: "form-title", dir: "auto" }, form.Title),
    form.Fields.map(fieldOf),
    problem,
    el("div.buttons", {},
      el("button.button", { type: "button", click: () => dialog.close() }, "Cancel"),
      el("button.button.primary", {}, form.Submit))));
  dialog.showModal();
}
