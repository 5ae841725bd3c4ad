// What stands below a question's labels: what to do next, the tools, and the list of passages.

import { element } from "../dom.js";
import { isSecondClick } from "../double-press.js";
import { isComposing } from "../keyboard.js";
import { placeOf } from "./edits.js";

// A click leaves the focus and the selection alone, so that Enter keeps its meaning.
export function toolButton(title, key, act) {
  const onclick = (event) => isSecondClick(event) || act();
  return element("button", { type: "button", class: "small", onmousedown: (event) => event.preventDefault(), onclick }, title, key && element("kbd", {}, key));
}

export class Panel {
  #rows = new Map();
  #current = null;
  // Whether the note has been typed in since it got the cursor. That is undone as one change.
  #isTyping = false;

  constructor(field) {
    this.field = field;
    const { marking, question, limits } = field;
    this.status = element("p", { class: "passage-status", role: "status", dir: "auto" });
    this.note = element("textarea", {
      rows: 1, maxlength: limits.note, dir: "auto", "aria-label": "Note on the passage", placeholder: "Note on the passage",
      onfocus: () => (this.#isTyping = false), oninput: () => this.#typed(), onkeydown: (event) => this.#pressInNote(event),
    });
    const tool = (title, key, act) => toolButton(title, key, () => marking.frozen || (marking.form.goTo(question.name), act()));
    this.buttons = {
      remove: tool("Remove", "⌫", () => field.remove()),
      add: question.overlap && tool("Add a label", "⇧L", () => field.addLabel()),
      undo: tool("Undo", "", () => field.undo()),
      unit: tool("Whole words", "⇧W", () => marking.toggleUnit()),
    };
    const open = ({ target }) => {
      const row = [...this.#rows.values()].find(({ node }) => node.contains(target));
      if (row && !marking.frozen) marking.form.goTo(question.name), field.open(row.passage);
    };
    this.list = element("ol", { class: "passage-list", tabindex: 0, "aria-label": "Passages", onclick: open, onmousedown: (event) => event.target.closest("li") && event.preventDefault() });
    this.element = element("div", { class: "passage-panel" }, this.status,
      element("div", { class: "passage-tools" }, Object.values(this.buttons)),
      element("label", { class: "passage-note" }, this.note, element("kbd", {}, ";")), this.list);
  }

  paint(news) {
    const { active, canUndo, marking } = this.field;
    const said = news || this.#advice;
    if (this.status.textContent !== said) this.status.textContent = said;
    this.status.classList.toggle("news", Boolean(news));
    const { remove, add, undo, unit } = this.buttons;
    for (const control of [remove, add, this.note].filter(Boolean)) control.disabled = !active;
    undo.disabled = !canUndo;
    unit.setAttribute("aria-pressed", marking.unit === "word");
    if (this.note.value !== (active?.note ?? "")) this.note.value = active?.note ?? "";
    this.#paintList();
  }

  get #advice() {
    const { active, selection, pen, marking, state } = this.field;
    const { text, pointer } = marking;
    if (active) return `${active.label}: “${text.quote(active, 60)}”`;
    if (selection) return `“${text.quote(selection, 60)}”: ${pointer.isTouch ? "tap its last word, or its label." : "choose its label."}`;
    if (pen) return `The mouse marks ${pen} at once. Esc ends that.`;
    return state.special || marking.frozen ? "" : this.field.advice;
  }

  #typed() {
    this.field.setNote(this.note.value, { amend: this.#isTyping });
    this.#isTyping = true;
  }

  #pressInNote(event) {
    if (isComposing(event) || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    event.stopPropagation();
    this.note.blur();
  }

  // Rows are kept, since there can be hundreds.
  #paintList() {
    const { state, active, marking } = this.field;
    const before = this.#rows;
    const kept = marking.text === this.text ? before : new Map();
    this.text = marking.text;
    this.#rows = new Map(state.passages.map((passage) => {
      const key = `${placeOf(passage)}\n${passage.note}`;
      return [key, { passage, node: kept.get(key)?.node ?? this.#row(passage) }];
    }));
    for (const [key, { node }] of before) if (this.#rows.get(key)?.node !== node) node.remove();
    let next = this.list.firstChild;
    for (const { node } of this.#rows.values()) {
      if (node === next) next = next.nextSibling;
      else this.list.insertBefore(node, next);
    }
    this.list.hidden = !state.passages.length;
    const current = [...this.#rows.values()].find((row) => row.passage === active)?.node ?? null;
    if (current === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    (this.#current = current)?.setAttribute("aria-current", "true");
    if (current) requestAnimationFrame(() => this.#scrollTo(current));
  }

  // Only the list scrolls: the labels above it must stay in view.
  #scrollTo(row) {
    const { list } = this;
    list.scrollTop = Math.max(Math.min(list.scrollTop, row.offsetTop), row.offsetTop + row.offsetHeight - list.clientHeight);
  }

  #row(passage) {
    return element("li", { class: this.field.tones.get(passage.label) ?? "outdated" },
      element("b", { dir: "auto" }, passage.label), element("span", { dir: "auto" }, this.text.quote(passage)), passage.note && element("i", { dir: "auto" }, passage.note));
  }
}
