// Where the arrow keys take a selection. Each function gives the new range, or null if there is none.

import { cover } from "./text.js";

// The word that comes next in the direction of the key. Without a range: the first word in view.
export function moved(marking, range, key) {
  const { text, view, unit } = marking;
  if (!range) return text.beside({ start: view.firstInView, end: view.firstInView }, 1, unit, { overSigns: true });
  const direction = directionOf(marking, range, key);
  return step(marking, edgeOf(marking, range, direction), key, { overSigns: true });
}

// The range with one end moved by a word or a line. It is `backwards` while that end is its start.
export function stretched(marking, range, key, backwards) {
  const [moving, fixed] = (backwards ? [-1, 1] : [1, -1]).map((side) => edgeOf(marking, range, side));
  const next = step(marking, moving, key);
  return next && { ...cover(fixed, next), backwards: next.start < fixed.start };
}

// The range with its start moved by a word. It never passes the end.
export function withStartMoved(marking, range, direction) {
  const next = marking.text.beside(edgeOf(marking, range, -1), direction, marking.unit);
  return next && next.start < range.end ? { start: next.start, end: range.end } : null;
}

// The range taken on to the end of its sentence or, if it is there, of the next. -1 is for the start.
export function toSentence({ text }, range, direction) {
  const sentence = text.beside(range, direction, "sentence");
  return sentence && (direction > 0 ? { start: range.start, end: sentence.end } : { start: sentence.start, end: range.end });
}

function directionOf({ view }, range, key) {
  if (key === "ArrowUp" || key === "ArrowDown") return key === "ArrowDown" ? 1 : -1;
  return (key === "ArrowRight") === view.isRightToLeft(range.start) ? -1 : 1;
}

// The range's first word, or with a `side` of 1 its last.
function edgeOf({ text, unit }, range, side) {
  const word = text.unitAt(side > 0 ? range.end - 1 : range.start, unit);
  return { start: Math.max(word.start, range.start), end: Math.min(word.end, range.end) };
}

function step(marking, from, key, options) {
  const { text, view, unit } = marking;
  const direction = directionOf(marking, from, key);
  if (key === "ArrowLeft" || key === "ArrowRight") return text.beside(from, direction, unit, options);
  const [here] = view.boxesOf(from);
  let best = null;
  for (let word = from; here && (word = text.beside(word, direction, unit, options)); ) {
    const [box] = view.boxesOf(word);
    const isLevelWith = (other) => Math.abs(box.top - other.top) < box.height / 2;
    if (!box || isLevelWith(here)) continue;
    if (best && !isLevelWith(best.box)) break;
    const distance = Math.abs(box.left + box.right - here.left - here.right);
    if (!best || distance < best.distance) best = { word, box, distance };
  }
  return best?.word ?? null;
}
