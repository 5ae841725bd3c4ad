// What a training item's answer is told: the verdict in words, and gold beside the questions.

import { element } from "../dom.js";
import { answerText, NONE_APPLIES } from "../questions/answer-text.js";
import { trainingResult } from "./status.js";

// Marks gold on the form, and returns the sentence to show.
export function showFeedback(form, { gold, right, questions, round }) {
  const verdict = form.plain ? markLoneQuestion(form, gold, right) : markQuestions(form, gold ?? {}, questions ?? {});
  return `${verdict} ${round ? trainingResult(round) : ""}`;
}

function markLoneQuestion(form, gold, right) {
  if (gold) markLabels(form, form.current, gold, "✓ gold");
  form.describe(form.current, gold?.[0]);
  return right ? "Right." : gold ? `Gold is ${answerText(gold)}.` : "";
}

function markQuestions(form, gold, scored) {
  const wrong = Object.keys(scored).filter((name) => !scored[name]);
  let verdict = "Right.";
  for (const [name, value] of Object.entries(gold)) {
    if (form.controlOf(name)?.showGold?.(value) && scored[name]) verdict = "Close enough. The text shows where gold differs.";
    if (Array.isArray(value)) markLabels(form, name, value, "✓");
    if (scored[name] !== true) form.beside(name, element("span", { class: `badge ${scored[name] === false ? "warning" : ""}`, dir: "auto" }, `Gold: ${answerText(value, name)}`));
  }
  form.goTo(wrong[0]);
  if (!wrong.length) return Object.keys(scored).length ? verdict : "";
  return `${Object.keys(scored).length - wrong.length} of ${Object.keys(scored).length} right. Gold differs on ${wrong.join(", ")}.`;
}

function markLabels(form, name, labels, note) {
  form.mark(name, Object.fromEntries((labels.length ? labels : [NONE_APPLIES]).map((label) => [label, note])));
}
