// Form controls that write straight into the draft. `changed` is called after each edit.

import { element } from "../dom.js";

export function field(title, control, hint) {
  return element(
    "div",
    { class: "field" },
    element("label", { for: control.id }, title),
    control,
    hint && element("p", { class: "hint" }, hint),
  );
}

export function text(tag, attributes, value, changed) {
  const control = element(tag, { dir: "auto", ...attributes, oninput: () => changed(control.value) });
  control.value = value ?? "";
  return control;
}

export function number(attributes, value, changed) {
  return text("input", { type: "number", step: "any", ...attributes }, value, changed);
}

// `options` are [value, title] pairs.
export function choice(attributes, options, value, changed) {
  const control = element(
    "select",
    { ...attributes, onchange: () => changed(options[control.selectedIndex][0]) },
    options.map(([one, title]) => element("option", { selected: one === value }, title)),
  );
  return control;
}

export function tick(id, title, value, changed) {
  const box = element("input", { id, type: "checkbox", checked: Boolean(value), onchange: () => changed(box.checked) });
  return element("label", { class: "check" }, box, title);
}

export function button(id, title, onclick, attributes = {}) {
  return element("button", { id, class: "small", onclick, ...attributes }, title);
}

// An entry of the list of questions, or of the tree of labels.
export function listEntry(id, name, status, isCurrent, onclick) {
  const title = [element("bdi", {}, name || "(no name yet)"), status && element("span", { class: "badge" }, status)];
  return button(id, title, onclick, { class: null, "aria-current": isCurrent && "true" });
}

// A control's `changed` that stores its value in the object.
export function into(object, name, changed, read = (value) => value) {
  return (value) => {
    object[name] = read(value);
    changed();
  };
}

// Draws a part of the page again, and leaves the keyboard where it was.
export function fill(id, ...children) {
  const focused = document.activeElement?.id;
  document.getElementById(id).replaceChildren(...children.flat().filter(Boolean));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
