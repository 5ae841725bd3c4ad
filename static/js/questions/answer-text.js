// Answers as the API gives them, and in words.

export const NONE_APPLIES = "(none)";
export const CANNOT_TELL = "(cannot tell)";

export const isByQuestion = (answer) => answer?.constructor === Object;

// The answer in a request's body or a reply's row, or null if it has none.
export const answerIn = (holder) => holder.labels ?? holder.answers ?? null;

// Takes labels, a number, a text, or a mapping of those by question.
export function answerText(answer) {
  if (isByQuestion(answer)) return Object.entries(answer).filter(([, value]) => value !== null).map(([name, value]) => `${name}: ${answerText(value)}`).join(" · ") || "Left empty";
  return Array.isArray(answer) ? answer.join(", ") || "None applies" : `${answer}`;
}
