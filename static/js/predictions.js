// Confirming and changing predictions, which makes them gold.

import { call } from "./api.js";
import { closeDialog, showDialog } from "./dialog.js";
import { element, pageData } from "./dom.js";
import { ignoreSecondPress } from "./double-press.js";
import { keyOf } from "./keyboard.js";
import { answerText } from "./questions/answer-text.js";
import { Picker } from "./questions/picker.js";

const { codebook, rows } = pageData("predictions-data");
const list = document.getElementById("predictions");
const DECIDED = { more: "asked for one more answer", exclude: "excluded this item" };
const saving = new Set();

rows.forEach((row, place) => say(list.children[place], goldInWords(row)));

list.addEventListener("click", (event) => {
  const action = event.target.dataset.action;
  if (!action) return;
  const line = event.target.closest("li");
  const row = rows[[...list.children].indexOf(line)];
  if (saving.has(row)) return;
  ignoreSecondPress();
  if (action === "change") change(line, row);
  else if (wouldOverrule(row)) askToReplace(line, row);
  else save(line, row, row.labels);
});

// A key that is held down must not confirm row after row.
list.addEventListener("keydown", (event) => event.repeat && event.key !== "Tab" && event.target.dataset.action && event.preventDefault());

// The item's gold, and what a curator did to it, in words.
function goldInWords({ gold, decision }) {
  const did = decision && `${decision.author ?? "A curator"} ${DECIDED[decision.outcome] ?? "decided it"}.`;
  return [gold && `Gold: ${answerText(gold)}.`, did].filter(Boolean).join(" ");
}

function wouldOverrule({ gold, decision, labels }) {
  return Boolean(DECIDED[decision?.outcome] || (gold && JSON.stringify(gold) !== JSON.stringify(labels)));
}

function say(line, words, { isProblem = false } = {}) {
  const outcome = line.querySelector(".outcome");
  outcome.textContent = words;
  outcome.classList.toggle("field-error", isProblem);
}

async function save(line, row, labels) {
  saving.add(row);
  try {
    await call("POST", list.dataset.correct, { item: row.item, labels, gold_seen: row.gold, replaces: row.decision?.id ?? 0 });
    if (!(await refresh(row))) Object.assign(row, { gold: labels, decision: null });
    say(line, goldInWords(row));
    if (line.contains(document.activeElement)) {
      ignoreSecondPress();
      line.nextElementSibling?.querySelector("button")?.focus();
    }
  } catch (error) {
    const isNews = error.status === 409 && (await refresh(row));
    const reason = isNews ? `This item changed meanwhile. ${goldInWords(row) || "It has no gold now."}` : error.message;
    // Without a reply, the request may have arrived all the same.
    say(line, `${error.status ? "Not saved." : "Perhaps not saved."} ${reason}`, { isProblem: true });
  } finally {
    saving.delete(row);
  }
}

// Reads the item's gold and decision again, and tells whether it could.
async function refresh(row) {
  const reply = await call("GET", `${list.dataset.rows}&item=${row.item}`).catch(() => null);
  const now = reply?.results[0];
  if (now) Object.assign(row, { gold: now.gold, decision: now.decision });
  return Boolean(now);
}

function askToReplace(line, row) {
  const replace = () => (closeDialog(dialog), save(line, row, row.labels));
  const dialog = showDialog("Replace what stands?", [
    element("p", { class: "item-text" }, row.text),
    element("p", { class: "note warning" }, goldInWords(row)),
    element("div", { class: "row" },
      element("button", { class: "primary", onclick: replace }, `Make ${answerText(row.labels)} gold`),
      element("button", { onclick: () => closeDialog(dialog) }, "Keep it")),
  ]);
}

function change(line, row) {
  const board = element("div");
  const problem = element("span", { class: "field-error", role: "alert" });
  const dialog = showDialog(row.target ? `Gold for ${row.target}` : "Gold for this item", [
    element("p", { class: "item-text" }, row.text),
    goldInWords(row) && element("p", { class: "note warning" }, goldInWords(row)),
    board,
    element("div", { class: "row" }, element("button", { class: "primary", onclick: done }, "Make it gold", element("kbd", {}, "Enter")), problem),
  ]);
  dialog.classList.add("correcting");
  const picker = new Picker(board, codebook, { onDone: done, onChange: () => (problem.textContent = "") });
  if (row.gold || row.can_confirm) picker.set(row.gold ?? row.labels);
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Escape" || event.defaultPrevented) return;
    if (keyOf(event) !== "Enter") picker.handleKey(event);
    else if (!event.target.closest("button, input")) {
      event.preventDefault();
      if (!event.repeat) done();
    }
  });

  function done() {
    if (!picker.value) return (problem.textContent = picker.missing);
    closeDialog(dialog);
    ignoreSecondPress();
    save(line, row, picker.value);
  }
}
