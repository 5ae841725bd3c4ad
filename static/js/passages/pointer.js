// Selecting with a mouse or a finger, and dragging the ends of what is selected.
//
// A drag, a double click and a long press are the browser's own selection, which is only snapped.

import { cover } from "./text.js";

const CLICK_PX = 5;

export class Pointer {
  isTouch = matchMedia("(pointer: coarse)").matches;
  // Where the press in the text began, until the next press.
  #press = null;
  // The browser's selection as it was last taken over.
  #taken = "";

  constructor(marking) {
    this.marking = marking;
    const { element, handles } = marking.view;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("click", (event) => this.#click(event));
    document.addEventListener("pointerup", () => this.#up());
    document.addEventListener("selectionchange", () => this.takeSelection());
    handles.forEach((handle, n) => handle.addEventListener("pointerdown", (event) => this.#drag(event, n ? "end" : "start")));
  }

  // Makes the browser's selection the field's, if that is news. True if there is one in the text.
  takeSelection() {
    const { view, text, unit } = this.marking;
    const selection = getSelection();
    const range = !selection.isCollapsed && selection.getRangeAt(0);
    if (!range || !range.intersectsNode(view.element)) return (this.#taken = ""), false;
    const raw = { start: view.offsetOf(range.startContainer, range.startOffset), end: view.offsetOf(range.endContainer, range.endOffset) };
    const snapped = text.snap(raw, unit);
    if (snapped && this.#taken !== JSON.stringify(raw)) this.marking.enter()?.select(snapped);
    this.#taken = JSON.stringify(raw);
    return Boolean(snapped);
  }

  // The field has gone on to something else.
  dropSelection() {
    if (this.#taken) getSelection().removeAllRanges();
    this.#taken = "";
  }

  #down(event) {
    this.isTouch = event.pointerType !== "mouse";
    if (event.button) return;
    this.#press = { x: event.clientX, y: event.clientY, isDown: true };
    // A press on selected words would begin to drag them away.
    if (!this.isTouch && !event.shiftKey) this.dropSelection();
  }

  #up() {
    if (!this.#press?.isDown) return;
    this.#press.isDown = false;
    this.#press.selected = this.takeSelection();
    if (this.#press.selected && !this.isTouch) this.marking.enter()?.usePen();
  }

  #click({ clientX: x, clientY: y, target }) {
    const press = this.#press;
    const isDrag = !this.isTouch && (!press || press.selected || Math.hypot(x - press.x, y - press.y) > CLICK_PX);
    const field = !isDrag && !target.matches(".passage-handle") && this.marking.enter();
    if (!field) return;
    this.dropSelection();
    const { selection } = field;
    const word = this.#unitAt(x, y);
    // A finger selects by its first word and its last.
    if (this.isTouch && selection && word) return field.select(selection.start <= word.start && word.end <= selection.end ? null : cover(selection, word));
    const mark = this.marking.view.markAt(x, y);
    if (mark) return field.open(mark.of);
    // Further clicks go through the passages that have the word, and end on the word itself.
    const under = word ? field.marks.filter((one) => one.tag && one.start < word.end && word.start < one.end).sort((a, b) => a.end - a.start - (b.end - b.start)).map((one) => one.of) : [];
    const next = under[under.indexOf(field.opened) + 1];
    if (next) return field.open(next);
    field.select(word);
    if (!this.isTouch) field.usePen();
  }

  #unitAt(x, y) {
    const { view, text, unit } = this.marking;
    const start = view.characterAt(x, y);
    return start === null ? null : text.snap({ start, end: Math.min(start + 1, text.string.length) }, unit);
  }

  #drag(event, edge) {
    event.preventDefault();
    event.stopPropagation();
    const field = this.marking.enter();
    if (!field?.range) return;
    this.dropSelection();
    const { element } = this.marking.view;
    const box = event.target.getBoundingClientRect();
    // The knob lies above or below its line.
    const lift = event.clientY - (box.top + box.height / 2);
    const { range } = field;
    const resize = field.beginResize();
    const done = new AbortController();
    const options = { signal: done.signal };
    element.classList.add("dragging");
    addEventListener("pointermove", ({ clientX, clientY }) => {
      const word = this.#unitAt(clientX, clientY - lift);
      const moved = word && { ...range, [edge]: word[edge] };
      if (moved && moved.start < moved.end) resize(moved);
    }, options);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (done.abort(), element.classList.remove("dragging")), options);
  }
}
