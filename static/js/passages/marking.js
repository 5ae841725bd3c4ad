// Joins the item's text to the form's questions of passages. It needs css/passages.css.
//
//   const marking = new Marking();
//   new ItemView(container, api, marking);            shows `marking.view.element` for the item
//   new Form(container, codebook, { marking });       makes a field for each such question
//
// The text shows the passages of one question at a time: the one that was current last.

import { isShortcut } from "../keyboard.js";
import { PassageField } from "./field.js";
import { MarkedText } from "./marked-text.js";
import { Pointer } from "./pointer.js";
import { ItemText } from "./text.js";

export class Marking {
  text = new ItemText("");
  view = new MarkedText();
  // What selections snap to: "word" or "grapheme".
  unit = "word";
  frozen = false;
  #rows = [];
  #shown = null;

  constructor(makeField = (...parts) => new PassageField(...parts)) {
    this.makeField = (container, question, options) => makeField(container, question, this, options);
    this.pointer = new Pointer(this);
  }

  show(item) {
    this.pointer.dropSelection();
    this.text = new ItemText(item.text);
    this.view.show(item);
    this.#shown = null;
    for (const row of this.#rows) row.control.reset();
  }

  // The form calls this after every change.
  follow(form) {
    this.form = form;
    this.#rows = form.rows.filter((row) => row.question.kind === "passages");
    const asked = this.#rows.filter((row) => row.asked);
    const shown = asked.find((row) => row.name === form.current) ?? asked.find((row) => row === this.#shown) ?? asked[0] ?? null;
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.pointer.dropSelection();
    this.draw();
  }

  // Draws the text anew, unless it is a `field` that changed and the text shows another.
  draw(field = this.#shown?.control) {
    if (field === this.#shown?.control) this.view.draw(field?.marks ?? [], this.frozen ? null : field?.held);
  }

  // Goes to the question that the text shows, and gives its field if that may be changed now.
  enter() {
    const row = this.#shown;
    if (!row || this.frozen) return null;
    if (this.form.current !== row.name) this.form.turnTo(row.name);
    return this.form.current === row.name ? row.control : null;
  }

  toggleUnit() {
    this.unit = this.unit === "word" ? "grapheme" : "word";
    for (const row of this.#rows) row.control.paint();
  }

  // ← and → are always its own, so that no slip of the cursor leaves the item.
  handleKey(event) {
    // The browser reports a selection only some time after it is made.
    if (isShortcut(event)) this.pointer.takeSelection();
    const field = !this.frozen && this.#shown?.name === this.form.current && this.#shown.control;
    const used = (field && field.handleKey(event)) || (["ArrowLeft", "ArrowRight"].includes(event.key) && isShortcut(event));
    if (used) event.preventDefault();
    return used;
  }
}
