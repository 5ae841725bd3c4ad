// Answers as the API gives them, and in words.

export const NONE_APPLIES = "(none)";
export const CANNOT_TELL = "(cannot tell)";

export const isByQuestion = (answer) => answer?.constructor === Object;

// The answer in a request's body or a reply's row, or null if it has none.
export const answerIn = (holder) => holder.labels ?? holder.answers ?? null;

// The names of the page's questions of passages, whose empty list is not "none applies". The form adds them.
export const passageQuestions = new Set();

// Takes labels, a number, a text, passages, or a mapping of those by question.
export function answerText(answer, question) {
  if (isByQuestion(answer)) return Object.entries(answer).filter(([, value]) => value !== null).map(([name, value]) => `${name}: ${answerText(value, name)}`).join(" · ") || "Left empty";
  if (!Array.isArray(answer)) return `${answer}`;
  if (!answer.length) return passageQuestions.has(question) ? "Nothing to mark" : "None applies";
  return answer[0].label ? [...countByLabel(answer)].map(([label, count]) => `${label} (${count})`).join(", ") : answer.join(", ");
}

export function countByLabel(passages) {
  const counts = new Map();
  for (const { label } of passages) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}
