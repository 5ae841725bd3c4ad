// Confirming and changing predictions, which makes them gold.

import { call } from "./api.js";
import { closeDialog, showDialog } from "./dialog.js";
import { element, pageData } from "./dom.js";
import { answerText } from "./item-view.js";
import { Picker } from "./picker.js";

const { codebook, rows } = pageData("predictions-data");
const list = document.getElementById("predictions");

list.addEventListener("click", (event) => {
  const action = event.target.dataset.action;
  if (!action) return;
  const line = event.target.closest("li");
  const row = rows[[...list.children].indexOf(line)];
  if (action === "confirm") save(line, row, row.labels);
  else change(line, row);
});

async function save(line, row, labels) {
  const outcome = line.querySelector(".outcome");
  try {
    await call("POST", list.dataset.correct, { item: row.item, labels });
    row.gold = labels;
    outcome.textContent = `Gold: ${answerText(labels)}`;
    outcome.classList.remove("field-error");
    line.nextElementSibling?.querySelector("button").focus();
  } catch (error) {
    outcome.textContent = `Not saved. ${error.message}`;
    outcome.classList.add("field-error");
  }
}

function change(line, row) {
  const board = element("div");
  const problem = element("span", { class: "field-error", role: "alert" });
  const dialog = showDialog(row.target ? `Gold for ${row.target}` : "Gold for this item", [
    element("p", { class: "item-text" }, row.text),
    board,
    element("div", { class: "row" }, element("button", { class: "primary", onclick: done }, "Make it gold", element("kbd", {}, "Enter")), problem),
  ]);
  dialog.classList.add("correcting");
  const picker = new Picker(board, codebook, { onDone: done, onChange: () => (problem.textContent = "") });
  picker.set(row.gold ?? row.labels);
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Escape" || event.defaultPrevented) return;
    if (event.key !== "Enter") picker.handleKey(event);
    else if (!event.target.closest("button, input")) {
      event.preventDefault();
      done();
    }
  });

  function done() {
    if (!picker.value) return (problem.textContent = picker.missing);
    closeDialog(dialog);
    save(line, row, picker.value);
  }
}
