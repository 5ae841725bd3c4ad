// The desk's own keys, and the dialog that lists them. The form has the rest.

import { showDialog } from "../dialog.js";
import { element } from "../dom.js";
import { isShortcut, keyOf } from "../keyboard.js";

const COMMANDS = [
  ["Enter", "Enter", "#decide", "Make what is picked gold"],
  ["Shift+d", "⇧D", "#decide-some", "Decide the questions that have an answer, and leave the rest"],
  ["Shift+s", "⇧S", "[data-reason=slip]", "Reason: a slip"],
  ["Shift+g", "⇧G", "[data-reason=gap]", "Reason: a gap in the guidelines"],
  ["Shift+a", "⇧A", "[data-reason=ambiguous]", "Reason: truly ambiguous"],
  [";", ";", "#note", "Write a note"],
  ["+", "+ or =", "[data-outcome=more]", "Ask for one more answer"],
  ["Delete", "Del", "[data-outcome=exclude]", "Exclude the item from the gold"],
  ["Shift+e", "⇧E", "[data-outcome=example]", "Decide, and add it to the guidelines as an example"],
  ["ArrowRight", "→", "#pass", "Leave it for later"],
  ["ArrowLeft", "←", "#undo", "Undo your last decision"],
  ["?", "?", "#help", "These keys"],
];
// Where passages are marked, the text takes the first of each pair.
const STAND_INS = { "→": ">", "←": "<", Del: "⇧Del" };

// Acts as a click on the command's control would. True if the key is a command's.
export function runCommand(event) {
  const key = keyOf(event);
  const inNote = event.target.id === "note";
  if (inNote && key === "Escape") event.target.blur();
  const fromField = key === "Enter" && (inNote || event.target.matches(".answer-grid input"));
  if (!fromField && !isShortcut(event)) return false;
  const pressed = event.shiftKey && /^[a-z]$/.test(key) ? `Shift+${key}` : key;
  const selector = COMMANDS.find(([command, shown]) => pressed === command || pressed === STAND_INS[shown])?.[2];
  // Enter belongs to a link or button that has the focus, unless that only picks.
  if (!selector || (pressed === "Enter" && event.target.matches("a, summary, button:not([aria-pressed=true])"))) return false;
  // Whoever empties a field with Delete does not mean to exclude the item.
  if (pressed === "Delete" && event.target.matches("input, textarea")) return false;
  event.preventDefault();
  const control = document.querySelector(selector);
  // A key that is held down must not decide item after item.
  if (control?.offsetParent && !control.closest("[inert]") && !event.repeat) control.matches("input") ? control.focus() : control.click();
  return true;
}

// `forPassages` has the keys that take, drop and join one, if the codebook has passages.
export function showKeys({ free_keys: free, plain }, forPassages) {
  const rows = [
    ...(forPassages ? passageKeys(forPassages) : []),
    [`${free.slice(0, 3).join(" ")} …`, "Take an answer, by the key beside it"],
    ["1 2 3 …", "Pick any label, as on the annotation screen"],
    ...(plain ? [] : [["↑ ↓", "Go to another question. One that has gold opens, and can be overruled"]]),
    ["Space", "Scroll a long text"],
    ["/", "Search the labels"],
    [".", "Definitions and examples"],
    ...COMMANDS.filter(([, , control]) => !plain || control !== "#decide-some").map(([, shown, , what]) => [(forPassages && STAND_INS[shown]) || shown, what]),
  ].map(([key, what]) => element("tr", {}, element("th", { scope: "row" }, element("kbd", {}, key)), element("td", {}, what)));
  showDialog("Keys", element("table", {}, element("tbody", {}, rows)), { closeKey: "?" });
}

function passageKeys({ take, drop, join }) {
  return [
    [take, "Take the outlined passage into gold. A label’s key takes it under that label"],
    [drop, "Drop it"],
    [join, "Join it with the passages that it runs into, as one"],
    ["⇧N ⇧P", "Go to the next or the previous passage"],
    ["⌫", "Remove the gold passage in hand, or else undo the last step"],
    ["← → ⇧→", "Select words, to mark a passage of your own as annotators do"],
  ];
}
