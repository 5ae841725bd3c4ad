// The keys of a meeting. A presenter's remote sends PageUp and PageDown.

import { isShortcut, keyOf } from "../keyboard.js";

const LINKS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "prev", PageUp: "prev" };

document.addEventListener("keydown", (event) => {
  const link = isShortcut(event) && !event.repeat && document.querySelector(`a[rel="${LINKS[keyOf(event)]}"]`);
  if (!link) return;
  event.preventDefault();
  link.click();
});
