// An item's text as words, letters and sentences. A range is { start, end } in the units of a
// JavaScript string. The server counts code points, and `toServer` and `fromServer` go between them.

// As Python's `isspace`, by which the server trims.
const SPACE = /[\s\x1c-\x1f\x85]/;
const WORD = /[^\p{P}\s]/u;
const SEGMENTERS = Object.fromEntries(["grapheme", "word", "sentence"].map((granularity) => [granularity, new Intl.Segmenter(undefined, { granularity })]));

// How many of the first `length` places pass a test that holds up to some place and never after.
export function countWhile(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const cover = (...ranges) => ({ start: Math.min(...ranges.map((one) => one.start)), end: Math.max(...ranges.map((one) => one.end)) });

export class ItemText {
  #segments = {};
  // Where each character that takes two units begins.
  #pairs;

  constructor(string) {
    this.string = string;
    this.#pairs = [...string.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map((found) => found.index);
  }

  toServer({ start, end, label, note }) {
    const points = (offset) => offset - countWhile(this.#pairs.length, (n) => this.#pairs[n] < offset);
    return { start: points(start), end: points(end), label, ...(note.trim() && { note: note.trim() }) };
  }

  fromServer({ start, end, label, note = "" }) {
    const units = (point) => point + countWhile(this.#pairs.length, (n) => this.#pairs[n] - n < point);
    return { start: units(start), end: units(end), label, note };
  }

  // What the range says, on one line, with its middle left out if it is long.
  quote({ start, end }, most = 90) {
    const words = (from, to) => this.string.slice(from, to).replace(/\s+/g, " ");
    if (end - start <= most) return words(start, end);
    const [head, tail] = [start + most * 0.6, end - most * 0.3].map((at) => this.unitAt(Math.floor(at), "grapheme").start);
    return `${words(start, head)} … ${words(tail, end)}`;
  }

  // The "grapheme", "word" or "sentence" that has the character at this offset.
  unitAt(offset, by) {
    const found = (this.#segments[by] ??= SEGMENTERS[by].segment(this.string)).containing(offset);
    return found ? { start: found.index, end: found.index + found.segment.length } : null;
  }

  // Without the spaces at its ends, or null if it has nothing else.
  trim({ start, end }) {
    while (start < end && SPACE.test(this.string[start])) start++;
    while (start < end && SPACE.test(this.string[end - 1])) end--;
    return start < end ? { start, end } : null;
  }

  // Trimmed, and widened to whole units.
  snap(range, by) {
    const inner = this.trim(range);
    return inner && this.trim(cover(this.unitAt(inner.start, by), this.unitAt(inner.end - 1, by)));
  }

  // The nearest unit after the range, or before it with a `direction` of -1. Null at the text's end.
  beside(range, direction, by, { overSigns = false } = {}) {
    let unit = range;
    while ((unit = this.unitAt(direction > 0 ? unit.end : unit.start - 1, by))) {
      const found = this.trim(unit);
      const isBeyond = found && (direction > 0 ? found.end > range.end : found.start < range.start);
      if (isBeyond && (!overSigns || WORD.test(this.string.slice(found.start, found.end)))) return found;
    }
    return null;
  }
}
