// Help, the flag's comment, and the examples behind a suggestion.

import { call } from "../api.js";
import { showDialog } from "../dialog.js";
import { element } from "../dom.js";
import { withTarget } from "../item-view.js";
import { keyOf } from "../keyboard.js";
import { answerText } from "../questions/answer-text.js";

const fromTemplate = (id) => document.getElementById(id).content.cloneNode(true);

export function showHelp() {
  return showDialog("Keys", fromTemplate("help-content"), { closeKey: "?" });
}

export function showPilotEnd() {
  return showDialog("End of the pilot", fromTemplate("pilot-end"));
}

// Calls back with the comment, or null to take the flag back, and whether to skip the item too.
export function askForFlag({ comment, maySkip }, onFlag) {
  const dialog = showDialog("Flag this item", fromTemplate("flag-form"));
  const form = dialog.querySelector("form");
  const { elements } = form;
  elements.comment.value = comment ?? "";
  elements.unflag.hidden = comment === null;
  elements.skip.hidden = !maySkip;
  elements.comment.focus();
  elements.comment.addEventListener("keydown", (event) => {
    if (keyOf(event) !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", ({ submitter }) =>
    onFlag(submitter === elements.unflag ? null : elements.comment.value.trim(), submitter === elements.skip));
}

export async function showExamples({ api, member }, item, question, suggestion) {
  const list = element("div", { class: "stack", role: "status" }, element("p", { class: "muted" }, "Looking…"));
  const sure = suggestion.confidence === null ? "" : `, ${Math.round(suggestion.confidence * 100)}% sure`;
  const source = element("p", { class: "hint" }, `Suggested${question ? ` for ${question}` : ""} by ${suggestion.source}${sure}. The gold items that are most like this one:`);
  showDialog("Why this suggestion?", [source, list], { closeKey: "," });
  try {
    const { examples } = await call("POST", `${api}suggestion-examples/`, { item: item.id, question, member });
    const shown = examples.map(({ text, target, labels }) =>
      element("div", { class: "stack tight" },
        element("p", { class: "item-text", dir: "auto" }, withTarget(text, target)),
        element("span", { class: "badge accent" }, answerText(labels))));
    const none = element("p", {}, "There are none to show. Items that you may still be given, or that await blind answers, stay hidden.");
    list.replaceChildren(...(shown.length ? shown : [none]));
  } catch (error) {
    list.replaceChildren(element("p", { class: "note error" }, error.message));
  }
}
