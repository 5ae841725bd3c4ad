// A dialog that Escape, a click outside it, submitting its form, or the key that opened it closes.

import { element } from "./dom.js";
import { isSecondClick } from "./double-press.js";
import { keyOf } from "./keyboard.js";

export function showDialog(title, content, { closeKey } = {}) {
  const close = element("button", { class: "quiet small", onclick: () => closeDialog(dialog) }, "Close", element("kbd", {}, "Esc"));
  const body = element("div", { class: "stack", tabindex: 0, autofocus: true }, content);
  const dialog = element("dialog", {
    class: "sheet",
    "aria-label": title,
    oncancel: () => closeDialog(dialog),
    onsubmit: (event) => (event.preventDefault(), closeDialog(dialog)),
    // A double click on the button that opens it ends outside it.
    onclick: (event) => event.target === dialog && !isSecondClick(event) && closeDialog(dialog),
    onkeydown: (event) => {
      event.stopPropagation();
      if (keyOf(event) === closeKey && !event.repeat) closeDialog(dialog);
    },
  }, element("header", { class: "row apart" }, element("h2", {}, title), close), body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// If only closed, it would keep the focus until the next frame, and swallow the keys pressed meanwhile.
export function closeDialog(dialog) {
  dialog.close();
  dialog.remove();
}
