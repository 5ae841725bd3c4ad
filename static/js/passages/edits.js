// Changes to a list of passages. Each gives a new list in order, so that the old one can come back.
// A passage is { start, end, label, note }.

import { cover, overlap } from "./text.js";

export const placeOf = ({ start, end, label }) => `${start} ${end} ${label}`;

export function inOrder(passages) {
  return [...passages].sort((a, b) => a.start - b.start || a.end - b.end || (a.label < b.label ? -1 : 1));
}

// Whether the two cannot both be in an answer that is made here.
export function areRivals(a, b, mayOverlap) {
  return overlap(a, b) && (a.label === b.label || !mayOverlap);
}

// One passage over all of these, with the label of the first and the notes of all.
export function joined(passages) {
  const notes = new Set(inOrder(passages).map((one) => one.note).filter(Boolean));
  return { ...cover(...passages), label: passages[0].label, note: [...notes].join("\n") };
}

// Adds the passage, as one with those of its label that it overlaps. Gives the new list and what
// was `added`, or the `obstacle`: a passage of another label, where passages may not overlap.
export function withPassage(passages, passage, mayOverlap) {
  const rivals = passages.filter((one) => areRivals(one, passage, mayOverlap));
  const obstacle = rivals.find((one) => one.label !== passage.label);
  if (obstacle) return { obstacle };
  const added = joined([passage, ...rivals]);
  return { added, passages: inOrder([...passages.filter((one) => !rivals.includes(one)), added]) };
}
