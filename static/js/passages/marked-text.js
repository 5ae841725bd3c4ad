// A text with marks drawn under it. The marks are a layer of their own, so marking never moves a
// word to another line, and never parts the letters of a joined script.
//
// A mark is { start, end, look, tag }: `look` holds class names, and one with a `tag` gets a bar
// with that text, which no other covers if it `isOnTop`.
// Bars that overlap lie in lanes, one below the other. Only the marks in or near
// the window are drawn.

import { element } from "../dom.js";
import { withTarget } from "../item-view.js";
import { countWhile, overlap } from "./text.js";

// As --lane in passages.css.
const LANE_PX = 15;
const MAX_LANES = 8;
// How far above and below the window marks are drawn.
const MARGIN_PX = 300;
// As many as passages.css has.
const TONES = 10;

// The class that colours the label with this place in its question.
export const toneOf = (place) => `tone-${place % TONES}`;

export class MarkedText {
  #lines = [];
  #marks = [];
  // The range that is near the window, and where the text lay when that was found.
  #near = null;

  constructor() {
    this.handles = ["start", "end"].map((edge) => element("span", { class: `passage-handle ${edge}`, hidden: true }));
    this.probe = element("span", { class: "passage-probe" });
    this.element = element("div", { class: "marked-text" });
    new ResizeObserver(() => this.draw(this.#marks, this.held)).observe(this.element);
    const follow = () => this.#marks.length && !this.#isStillNear(this.element.getBoundingClientRect()) && this.draw(this.#marks, this.held);
    document.addEventListener("scroll", follow, { capture: true, passive: true });
    addEventListener("resize", follow);
  }

  show({ text, target }) {
    const found = [...text.matchAll(/[^\r\n]+/g)].filter(([words]) => words.trim());
    this.#lines = found.map(({ 0: words, index }) => new Line(words, index, target));
    this.#lines.forEach((line, n) => line.element.classList.toggle("after-gap", n > 0 && /\n\s*\n/.test(text.slice(this.#lines[n - 1].end, line.start))));
    this.element.replaceChildren(element("div", {}, this.#lines.map((line) => line.element)), ...this.handles, this.probe);
    this.#near = null;
    this.draw([], null);
  }

  // `held` is the range that gets handles, and stays in its place if the lines move apart.
  draw(marks, held) {
    [this.#marks, this.held] = [marks, held];
    const shares = this.#share(marks);
    const crowded = [...shares].filter(([line, { lanes }]) => lanes > line.lanes);
    if (crowded.length) this.#keepingPlace(() => crowded.forEach(([line, { lanes }]) => line.makeRoom(lanes)));
    // All is measured before anything is drawn, so that the browser lays the text out once.
    const near = marks.length ? this.#findNear() : null;
    const paints = this.#lines.flatMap((line) => {
      const pieces = shares.has(line) && overlap(line, near) ? shares.get(line).pieces.filter(({ mark }) => overlap(mark, near)) : [];
      return pieces.length || line.drawn.size ? [line.prepare(pieces)] : [];
    });
    const corners = held && this.#corners(held);
    for (const paint of paints) paint();
    this.handles.forEach((handle, n) => {
      handle.hidden = !corners?.[n];
      if (corners?.[n]) Object.assign(handle.style, corners[n]);
    });
  }

  // The range's boxes in the window, in the order of the text.
  boxesOf(range) {
    return this.#linesOf(range).flatMap((line) => line.boxesOf(range));
  }

  isRightToLeft(offset) {
    const line = this.#lines[Math.max(0, countWhile(this.#lines.length, (n) => this.#lines[n].start <= offset) - 1)];
    return Boolean(line) && getComputedStyle(line.element).direction === "rtl";
  }

  // Scrolls no further than it takes to show the range, or its start if it is too long for that.
  reveal(range) {
    const boxes = this.boxesOf(range);
    const { top } = this.element.getBoundingClientRect();
    for (const box of new Set(boxes.length ? [boxes.at(-1), boxes[0]] : [])) {
      this.probe.style.top = `${box.top - top}px`;
      this.probe.scrollIntoView({ block: "nearest" });
    }
  }

  // The offset of the first character that is not scrolled out above.
  get firstInView() {
    return this.#firstBelow(Math.max(0, this.#scroller.getBoundingClientRect().top));
  }

  // The offset of a place in the page. One outside the text counts as its nearest end.
  offsetOf(node, offset) {
    const line = this.#lines[countWhile(this.#lines.length, (n) => this.#lines[n].compare(node, offset) > 0)];
    return line ? line.offsetOf(node, offset) : (this.#lines.at(-1)?.end ?? 0);
  }

  // The offset of the character nearest to a point of the window, or null.
  characterAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
    const node = caret?.offsetNode ?? caret?.startContainer;
    if (!this.element.contains(node ?? null) || !this.#lines.length) return null;
    const offset = this.offsetOf(node, caret.offset ?? caret.startOffset);
    const distance = (start) => Math.min(...this.boxesOf({ start, end: start + 1 }).map((box) => Math.hypot(x - (box.left + box.right) / 2, y - (box.top + box.bottom) / 2)));
    return distance(offset - 1) < distance(offset) ? offset - 1 : offset;
  }

  // The mark whose bar or tag is at a point of the window.
  markAt(x, y) {
    return this.#lines.map((line) => line.markAt(x, y)).find(Boolean) ?? null;
  }

  get #scroller() {
    return this.element.closest(".item-body") ?? document.scrollingElement;
  }

  // The offset of the first character at or below this height in the window.
  #firstBelow(y) {
    const lines = this.#lines;
    const line = lines[countWhile(lines.length, (n) => lines[n].element.getBoundingClientRect().bottom <= y)];
    if (!line) return lines.at(-1)?.end ?? 0;
    // Some characters have no box, so a few are measured together.
    const isAbove = (n) => (line.boxesOf({ start: line.start + n, end: line.start + n + 8 })[0]?.top ?? y) < y;
    return line.start + countWhile(line.end - line.start, isAbove);
  }

  #findNear() {
    const box = this.element.getBoundingClientRect();
    if (!this.#isStillNear(box)) this.#near = { box, window: innerHeight, start: this.#firstBelow(-MARGIN_PX), end: this.#firstBelow(innerHeight + MARGIN_PX) };
    return this.#near;
  }

  #isStillNear({ top, width, height }) {
    const { box, window } = this.#near ?? {};
    return window === innerHeight && box.width === width && box.height === height && Math.abs(box.top - top) < MARGIN_PX / 2;
  }

  #linesOf({ start, end }) {
    const lines = this.#lines;
    return lines.slice(countWhile(lines.length, (n) => lines[n].end <= start), countWhile(lines.length, (n) => lines[n].start < end));
  }

  // By line: its marks with their lanes, and how many lanes that takes.
  #share(marks) {
    const shares = new Map();
    const laneEnds = [];
    for (const mark of [...marks].sort((a, b) => a.start - b.start || b.end - a.end)) {
      const free = laneEnds.findIndex((end) => end <= mark.start);
      const lane = !mark.tag ? 0 : free < 0 ? laneEnds.length : free;
      if (mark.tag) laneEnds[lane] = mark.end;
      for (const line of this.#linesOf(mark)) {
        if (!shares.has(line)) shares.set(line, { pieces: [], lanes: 1 });
        const share = shares.get(line);
        share.pieces.push({ mark, lane: lane % MAX_LANES });
        share.lanes = Math.max(share.lanes, (lane % MAX_LANES) + 1);
      }
    }
    return shares;
  }

  #keepingPlace(change) {
    const top = () => (this.held && this.boxesOf(this.held)[0]?.top) || 0;
    const before = top();
    change();
    if (before) this.#scroller.scrollTop += top() - before;
  }

  #corners(range) {
    const origin = this.element.getBoundingClientRect();
    const boxes = this.boxesOf(range);
    return [[boxes[0], range.start, "left", "right"], [boxes.at(-1), range.end - 1, "right", "left"]].map(([box, offset, side, mirrored]) =>
      box && { left: `${box[this.isRightToLeft(offset) ? mirrored : side] - origin.left}px`, top: `${box.top - origin.top}px`, height: `${box.height}px` });
  }
}

// The text between two line breaks, which may wrap over many lines of the screen.
class Line {
  // It only grows, so that the text does not jump to and fro.
  lanes = 1;
  // What is drawn, by all that says how it looks.
  drawn = new Map();
  #parts = [];

  constructor(words, start, target) {
    Object.assign(this, { start, end: start + words.length });
    this.words = element("span", { class: "passage-words" }, withTarget(words, target));
    this.layer = element("span", { class: "passage-layer", "aria-hidden": "true" });
    this.element = element("div", { class: "passage-line", dir: "auto" }, this.words, this.layer);
    for (const child of this.words.childNodes) {
      const node = child.firstChild ?? child;
      this.#parts.push({ node, start, end: (start += node.length) });
    }
  }

  makeRoom(lanes) {
    this.lanes = lanes;
    this.element.style.setProperty("--lanes", lanes);
  }

  // -1, 0 or 1, as a place in the page is before, in or after it.
  compare(node, offset) {
    const range = new Range();
    range.selectNodeContents(this.words);
    return range.comparePoint(node, offset);
  }

  offsetOf(node, offset) {
    const range = new Range();
    range.setStart(this.words, 0);
    range.setEnd(node, offset);
    return this.start + range.toString().length;
  }

  // One box for each unbroken run on a line of the screen.
  boxesOf({ start, end }) {
    const boxes = [];
    for (const part of this.#parts.filter((one) => one.start < end && start < one.end)) {
      MEASURED.setStart(part.node, Math.max(start, part.start) - part.start);
      MEASURED.setEnd(part.node, Math.min(end, part.end) - part.start);
      for (const { left, right, top, bottom, height, width } of MEASURED.getClientRects()) {
        const last = boxes.at(-1);
        const goesOn = last && Math.abs(last.top - top) < height / 2 && left < last.right + 3 && last.left < right + 3;
        if (goesOn) Object.assign(last, { left: Math.min(left, last.left), right: Math.max(right, last.right) });
        else if (width) boxes.push({ left, right, top, bottom, height });
      }
    }
    return boxes;
  }

  markAt(x, y) {
    if (!this.drawn.size) return null;
    const origin = this.layer.getBoundingClientRect();
    [x, y] = [x - origin.left, y - origin.top];
    const isHit = ({ mark, lane, boxes }) => mark.tag && boxes.some((box) => box.left <= x && x <= box.right && Math.floor((y - box.bottom) / LANE_PX) === lane);
    return [...this.drawn.values()].find(isHit)?.mark;
  }

  // Measures the marks that are new, and gives the function that draws them.
  prepare(pieces) {
    const origin = this.layer.getBoundingClientRect();
    const size = `${Math.round(origin.width)} ${Math.round(origin.height)}`;
    const [before, now] = [this.drawn, new Map()];
    for (const { mark, lane } of pieces) {
      const key = `${size} ${mark.start} ${mark.end} ${lane} ${mark.look} ${mark.tag}`;
      const measure = () => this.boxesOf(mark).map(({ left, right, top, bottom }) => ({ left: left - origin.left, right: right - origin.left, top: top - origin.top, bottom: bottom - origin.top }));
      now.set(key, Object.assign(now.get(key) ?? before.get(key) ?? { lane, boxes: measure() }, { mark }));
    }
    return () => {
      for (const [key, { nodes }] of before) if (!now.has(key)) for (const node of nodes) node.remove();
      const fresh = new DocumentFragment();
      for (const piece of now.values()) if (!piece.nodes) fresh.append(...(piece.nodes = nodesOf(piece)));
      this.layer.append(fresh);
      this.drawn = now;
    };
  }
}

// One range serves all measuring: the browser updates every live one at each change of the page.
const MEASURED = new Range();

function nodesOf({ mark, lane, boxes }) {
  return boxes.map(({ left, right, top, bottom }, n) => {
    const node = document.createElement("span");
    node.className = `passage ${mark.look}`;
    // A tag that is wider than its passage gives way to the next one's.
    node.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px;z-index:${mark.isOnTop ? 1e6 : mark.start}`;
    if (lane) node.style.setProperty("--in-lane", lane);
    if (mark.tag) node.dataset.tag = n && boxes[n - 1].top > top - 4 ? "" : mark.tag;
    return node;
  });
}
