// Joining and splitting a document's sentences before it is loaded.

import { call } from "../api.js";
import { element, pageData } from "../dom.js";
import { isComposing } from "../keyboard.js";

const list = document.getElementById("sentences");
const failure = document.getElementById("failure");
let unsaved = false;

function row(text) {
  const box = element("textarea", { class: "item-text", rows: 1, dir: "auto", "aria-label": "Sentence" }, text);
  const join = element("button", { class: "quiet small", "aria-label": "Join to the one above" }, "Join ↑");
  return element("li", {}, box, join);
}

const boxOf = (item) => item.firstElementChild;

function showCount() {
  document.getElementById("count").textContent = `${list.children.length.toLocaleString("en")} items`;
}

function changed(item, caret) {
  unsaved = true;
  boxOf(item).focus();
  boxOf(item).setSelectionRange(caret, caret);
  showCount();
}

function split(item) {
  const { value, selectionStart } = boxOf(item);
  const [before, after] = [value.slice(0, selectionStart).trim(), value.slice(selectionStart).trim()];
  if (!before || !after) return;
  boxOf(item).value = before;
  item.after(row(after));
  changed(item.nextElementSibling, 0);
}

function join(item) {
  const above = item.previousElementSibling;
  if (!above) return;
  const caret = boxOf(above).value.length + 1;
  boxOf(above).value += ` ${boxOf(item).value}`;
  item.remove();
  changed(above, caret);
}

list.addEventListener("input", () => (unsaved = true));
list.addEventListener("click", ({ target }) => target.matches("button") && join(target.parentElement));
list.addEventListener("keydown", (event) => {
  const box = event.target;
  if (!box.matches("textarea") || isComposing(event)) return;
  const action = event.key === "Enter" ? split : event.key === "Backspace" && box.selectionEnd === 0 && join;
  if (!action) return;
  event.preventDefault();
  action(box.parentElement);
});

document.getElementById("save").addEventListener("click", async () => {
  try {
    const sentences = [...list.children].map((item) => boxOf(item).value);
    if (unsaved) await call("PUT", list.dataset.url, { sentences });
    unsaved = false;
    location.assign(document.getElementById("back").href);
  } catch (error) {
    Object.assign(failure, { hidden: false, textContent: `Not saved: ${error.message}` });
  }
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

for (const text of pageData("stored")) list.append(row(text));
showCount();
