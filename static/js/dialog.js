// A dialog that Escape, a click outside it, or the key that opened it closes.

import { element } from "./dom.js";

export function showDialog(title, content, { closeKey } = {}) {
  const close = element("button", { class: "quiet small", onclick: () => dialog.close() }, "Close", element("kbd", {}, "Esc"));
  const body = element("div", { class: "stack", tabindex: 0, autofocus: true }, content);
  const dialog = element("dialog", {
    class: "sheet",
    "aria-label": title,
    onclose: () => dialog.remove(),
    onclick: (event) => event.target === dialog && dialog.close(),
    onkeydown: (event) => {
      // It keeps the focus for a moment after closing, and those keys are the page's.
      if (!dialog.open) return;
      event.stopPropagation();
      if (event.key === closeKey && !event.repeat) dialog.close();
    },
  }, element("header", { class: "row apart" }, element("h2", {}, title), close), body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
