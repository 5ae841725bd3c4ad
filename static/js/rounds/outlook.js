// Says how wide an interval the pilot in the form would give, as the form changes.

import { call } from "../api.js";

const TYPING_MS = 250;
const form = document.getElementById("pilot");
const outlook = document.getElementById("outlook");
let timer;
let latest = 0;

async function preview() {
  const [data, turn] = [new FormData(form), ++latest];
  const body = { items: data.get("items"), by: data.get("by") ?? "", annotators: data.getAll("annotators") };
  const items = form.elements.items;
  const [text, tone] = items.validity.valid
    ? await call("POST", form.dataset.preview, body).then((reply) => [reply.outlook.join(" "), ""], (error) => [error.message, "warning"])
    : [items.validationMessage, "warning"];
  if (turn === latest) Object.assign(outlook, { textContent: text, className: `note ${tone}`, hidden: false });
}

form.addEventListener("input", (event) => {
  if (event.target.name === "name") return;
  clearTimeout(timer);
  timer = setTimeout(preview, TYPING_MS);
});
