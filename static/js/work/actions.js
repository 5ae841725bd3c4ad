// The buttons below the item, as they stand for what is shown.

import { answerText } from "../questions/answer-text.js";
import { byId, setText } from "./status.js";

// A served item's suggestion, as pairs of a question's name and what is suggested for it.
export function suggestionsOf(served) {
  const sent = served?.suggestion;
  return !sent ? [] : sent.questions ? Object.entries(sent.questions) : [[undefined, sent]];
}

export function suggestedText(served) {
  return suggestionsOf(served).map(([name, { labels, partial }]) => `${name ? `${name}: ` : ""}${partial?.name ?? answerText(labels)}`).join(" · ");
}

export function showActions({ served, revisiting, inLesson, started, spaceScrolls }) {
  const suggestions = inLesson ? [] : suggestionsOf(served);
  byId("suggestion").hidden = !suggestions.length;
  if (suggestions.length > 1) setText("accept-text", `Accept ${suggestions.length} suggestions`);
  else if (suggestions.length) setText("accept-text", `${suggestions[0][1].partial ? "Narrow to" : "Accept"} ${suggestedText(served)}`);
  setText("accept-key", spaceScrolls ? "+" : "Space");
  byId("mode").hidden = !revisiting && !served?.ask;
  setText("mode", revisiting ? "Earlier item" : `Only ${served?.ask?.length === 1 ? "one question is" : "some questions are"} asked`);
  setText("submit-text", inLesson ? "Continue" : revisiting?.answer ? "Save change" : "Submit");
  setText("skip-text", revisiting ? "Forward" : "Skip");
  setText("flag-text", typeof served?.flag === "string" ? "Flagged" : "Flag");
  byId("flag").classList.toggle("on", typeof served?.flag === "string");
  byId("submit").disabled = byId("flag").disabled = !served;
  byId("skip").disabled = !served || inLesson;
  byId("back").disabled = !started || Boolean(served?.training);
}

// Shares the room between the text and the questions, by how much these need.
export function layOutStage({ rows, plain }) {
  const { classList } = byId("stage");
  const { board, categories } = rows[0].picker ?? {};
  classList.toggle("stacked", plain && (board.matches(".nested") || categories.length > 40));
  classList.toggle("few", plain && categories.length <= 12);
  classList.toggle("with-form", !plain);
  classList.toggle("with-grid", rows.some((row) => row.inGrid));
}
