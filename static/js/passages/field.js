// The control for a question of passages. The form uses it as it uses the picker.
//
// At most one thing is in hand: a `selection` that awaits its label, or the `active` passage.

import { element } from "../dom.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { CANNOT_TELL, countByLabel } from "../questions/answer-text.js";
import { Picker } from "../questions/picker.js";
import { moved, stretched, toSentence, withStartMoved } from "./cursor.js";
import { inOrder, placeOf, withPassage } from "./edits.js";
import { toneOf } from "./marked-text.js";
import { Panel } from "./panel.js";

const NOTHING = "nothing";

export class PassageField {
  // `special` is NOTHING or CANNOT_TELL, which go with no passage. A state is never changed in place.
  state = { passages: [], special: null };
  selection = null;
  active = null;
  // The label that the mouse marks with at once.
  pen = null;
  #past = [];
  #future = [];
  #backwards = false;
  #gold = null;

  constructor(container, question, marking, { limits, onChange, onChosen }) {
    Object.assign(this, { question, marking, limits, onChange, onChosen });
    const board = element("div");
    this.picker = new Picker(board, { ...question, required: true }, { compact: true, noneTitle: "Nothing to mark", onChange: () => this.#unpicked(), onChosen: () => this.#picked() });
    this.hint = this.picker.hint;
    this.tones = new Map(this.picker.categories.map((node, n) => [node.labels[0], toneOf(n)]));
    for (const node of this.picker.categories) node.button.classList.add("toned", this.tones.get(node.labels[0]));
    this.panel = new Panel(this);
    container.classList.add("passage-field");
    container.replaceChildren(board, this.panel.element);
  }

  get value() {
    const { passages, special } = this.state;
    if (special) return special === NOTHING ? [] : CANNOT_TELL;
    return passages.length && !this.#outdated ? passages.map((one) => this.marking.text.toServer(one)) : null;
  }

  get isBlank() {
    return !this.state.special && !this.state.passages.length;
  }

  get missing() {
    if (this.#outdated) return `“${this.#outdated.label}” can no longer be chosen: give “${this.marking.text.quote(this.#outdated, 40)}” another label, or remove it.`;
    return this.question.none_key ? "Mark a passage, or choose “Nothing to mark”." : "Mark a passage first.";
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get range() {
    return this.active ?? this.selection;
  }

  // What to do while nothing is in hand.
  get advice() {
    if (this.marking.pointer.isTouch) return "Tap a passage’s first word, its last word, and then its label.";
    return "Select words with the mouse, or with the arrow keys and Shift. Then press the label’s key.";
  }

  // What `open` opened last, while it is in hand.
  get opened() {
    return this.active;
  }

  // The range that has handles. A mouse can simply select again.
  get held() {
    return this.active ?? (this.marking.pointer.isTouch ? this.selection : null);
  }

  // What the text shows. A mark is `of` what a click on it opens.
  get marks() {
    const { passages } = this.state;
    const own = new Set(this.#gold ? passages.map(placeOf) : []);
    const lacked = [...(this.#gold ?? [])].filter(([place]) => !own.has(place)).map(([, one]) => this.markOf(one, "offered", `Gold: ${one.label}`));
    const selected = this.selection ? [{ ...this.selection, look: "selected" }] : [];
    return [...passages.map((one) => this.markOf(one, one === this.active ? "active" : "", this.tagOf(one))), ...lacked, ...selected];
  }

  markOf(passage, look, tag) {
    return { start: passage.start, end: passage.end, look: `${this.tones.get(passage.label) ?? "outdated"} ${look}`, tag, of: passage, isOnTop: passage === this.opened };
  }

  tagOf(passage) {
    const verdict = this.#gold && (this.#gold.has(placeOf(passage)) ? "✓ " : this.#meetsGold(passage) ? "≈ " : "✗ ");
    return `${verdict ?? ""}${passage.label}${passage.note ? " ✎" : ""}`;
  }

  #meetsGold({ start, end, label }) {
    return [...this.#gold.values()].some((one) => one.label === label && one.start < end && start < one.end);
  }

  // For a new item.
  reset() {
    this.state = { passages: [], special: null };
    [this.#past, this.#future] = [[], []];
    this.selection = this.active = this.#gold = null;
  }

  stateOf(value) {
    const passages = Array.isArray(value) ? inOrder(value.map((one) => this.marking.text.fromServer(one))) : [];
    const isUnsure = value === CANNOT_TELL && this.question.cannot_tell_key;
    return { passages, special: isUnsure ? CANNOT_TELL : value?.length === 0 && this.question.none_key ? NOTHING : null };
  }

  set(value) {
    this.state = this.stateOf(value);
    this.selection = this.active = null;
    this.paint();
  }

  // In training: shows which passages gold has too, and those that it has besides. Returns whether any differ.
  showGold(value) {
    this.#gold = new Map(this.stateOf(value).passages.map((one) => [placeOf(one), one]));
    this.selection = this.active = null;
    this.paint();
    const differing = this.marks.filter((mark) => !mark.tag.startsWith("✓"));
    if (differing.length) this.marking.view.reveal(inOrder(differing)[0]);
    return differing.length > 0;
  }

  define() {
    this.picker.define();
  }

  // `news` is said in place of the usual advice.
  paint(news = "") {
    const { passages, special } = this.state;
    const counts = Object.fromEntries([...countByLabel(passages)].map(([name, count]) => [name, `×${count}`]));
    const label = this.active?.label ?? this.pen;
    // The text comes first: it measures, and the panel's changes would have to be laid out for that.
    this.marking.draw(this);
    this.picker.set(label ? [label] : special === NOTHING ? [] : special && [special]);
    this.picker.mark(counts);
    this.panel.paint(news);
  }

  select(range) {
    this.selection = range && { start: range.start, end: range.end };
    this.active = null;
    this.#backwards = false;
    this.paint();
  }

  open(passage) {
    this.marking.pointer.dropSelection();
    [this.selection, this.active, this.#backwards] = [null, passage, false];
    this.paint();
    this.marking.view.reveal(passage);
  }

  // Makes a change that can be undone. With `amend`, it is part of the one before.
  commit(changes, { active = null, news = "", amend = false } = {}) {
    if (!amend) this.#past.push({ state: this.state, active: this.opened });
    this.#future = [];
    this.#become({ ...this.state, special: null, ...changes }, active, news);
  }

  undo() {
    this.#travel(this.#past, this.#future, "Undone.");
  }

  usePen() {
    if (this.pen && this.selection) this.#put({ ...this.selection, label: this.pen, note: "" }, this.state.passages, { keepInHand: false });
  }

  // The label is for what is in hand. With nothing in hand it is for the mouse's next selections.
  giveLabel(label) {
    const { range, active } = this;
    if (range) return active?.label === label ? this.paint() : this.#put({ note: "", ...range, label }, this.#others);
    if (this.marking.pointer.isTouch) return this.paint("Select some words first.");
    this.pen = this.pen === label ? null : label;
    this.paint();
  }

  addLabel() {
    if (this.active && this.question.overlap) this.select(this.active);
  }

  remove() {
    const { active } = this;
    if (active) this.commit({ passages: this.#others }, { news: `Removed “${this.marking.text.quote(active, 40)}”.` });
  }

  setNote(note, { amend }) {
    const active = { ...this.active, note };
    this.commit({ passages: inOrder([...this.#others, active]) }, { active, amend });
  }

  // Gives the function that moves the ends of what is in hand. All its calls are undone as one.
  beginResize() {
    const [passage, others, steps] = [this.active, this.#others, this.#past.length];
    let last = this.range;
    return ({ start, end }) => {
      if (start === last.start && end === last.end) return;
      last = { start, end };
      if (passage) this.#put({ ...passage, start, end }, others, { amend: this.#past.length > steps });
      else this.select(last);
    };
  }

  // All that "next" and "previous" stop at, in order.
  get stops() {
    return this.state.passages;
  }

  goToStop(direction) {
    const { stops, opened, selection } = this;
    const before = opened ? stops.indexOf(opened) + (direction > 0) : stops.filter((one) => one.start < (selection?.start ?? 0)).length;
    if (stops.length) this.open(stops.at((before - (direction < 0)) % stops.length));
  }

  handleKey(event) {
    const key = keyOf(event);
    const isUndo = key === "z" && (event.ctrlKey || event.metaKey) && !event.altKey && !event.target.closest("input, textarea, dialog");
    if (isUndo) return event.shiftKey ? this.#travel(this.#future, this.#past, "Done again.") : this.undo(), true;
    if (!isShortcut(event, this.picker.board)) return false;
    if (this.picker.isMidway && !key.startsWith("Arrow")) return this.picker.handleKey(event);
    return this.#move(key, event) ?? this.press(event.shiftKey && /^([a-z]|Delete)$/.test(key) ? `Shift+${key}` : key, event);
  }

  // Whether it used the key.
  press(key, event) {
    const act = {
      "Shift+n": () => this.goToStop(1),
      "Shift+p": () => this.goToStop(-1),
      "Shift+l": () => this.addLabel(),
      "Shift+w": () => this.marking.toggleUnit(),
      ";": this.active && (() => this.panel.note.focus()),
      Delete: () => this.remove(),
      Backspace: this.active ? () => this.remove() : this.canUndo && (() => this.undo()),
      Escape: () => this.#letGo(),
    }[key];
    if (!act) return /^(\S|[^\x00-\x7f]+)$/u.test(key) && this.picker.handleKey(event);
    if (!event.repeat || ["Shift+n", "Shift+p"].includes(key)) act();
    return true;
  }

  get #others() {
    return this.state.passages.filter((one) => one !== this.active);
  }

  // A passage from an earlier answer, whose label has been retired or renamed since.
  get #outdated() {
    return this.state.passages.find((one) => !this.tones.has(one.label));
  }

  // Whether it used the key, or null if the key moves no cursor. At the text's edge, ↑ and ↓ are the form's.
  #move(key, { shiftKey }) {
    const { marking } = this;
    const isArrow = key.startsWith("Arrow");
    const side = { "[": -1, "]": 1, Home: -1, End: 1 }[key];
    if (!isArrow && !side) return null;
    const from = this.range ?? this.opened;
    const resizes = from && (!isArrow || shiftKey);
    if (!from && key === "ArrowUp") return false;
    const range = !resizes ? moved(marking, from, key)
      : isArrow ? stretched(marking, from, key, this.#backwards)
      : key.length > 1 ? toSentence(marking, from, side) : withStartMoved(marking, from, side);
    if (!range) return resizes || !["ArrowUp", "ArrowDown"].includes(key);
    marking.pointer.dropSelection();
    resizes && this.range ? this.beginResize()(range) : this.select(range);
    this.#backwards = Boolean(range.backwards);
    const isStart = range.backwards || (!isArrow && (side < 0 || key === "]"));
    marking.view.reveal(isStart ? { start: range.start, end: range.start + 1 } : { start: range.end - 1, end: range.end });
    return true;
  }

  #put(passage, others, { keepInHand = true, amend = false } = {}) {
    const { added, passages, obstacle } = withPassage(others, passage, this.question.overlap);
    if (obstacle) return this.paint(`Passages may not overlap here, and “${this.marking.text.quote(obstacle, 40)}” is ${obstacle.label}.`);
    if (passages.length > this.limits.passages) return this.paint(`An answer can have at most ${this.limits.passages.toLocaleString("en")} passages.`);
    if (added.note.length > this.limits.note) return this.paint("These passages would become one, and their notes are too long for that.");
    const news = passages.length <= others.length ? `It is one with the ${added.label} that it overlapped.` : "";
    this.commit({ passages }, { active: keepInHand ? added : null, news, amend });
  }

  #become(state, active, news) {
    this.marking.pointer.dropSelection();
    [this.state, this.selection] = [state, null];
    this.takeInHand(active);
    this.paint(news);
    this.onChange();
  }

  takeInHand(passage) {
    this.active = passage;
  }

  #travel(from, to, news) {
    if (!from.length) return;
    const { state, active } = from.pop();
    const [before, now] = [this.state, state].map(({ passages }) => new Set(passages));
    const changed = active ?? [...before, ...now].find((one) => before.has(one) !== now.has(one));
    to.push({ state: this.state, active: this.opened });
    // A passage stays out of hand, since ⌫ would remove it and not undo further.
    this.#become(state, now.has(active) ? null : active, news);
    if (changed) this.marking.view.reveal(changed);
  }

  #letGo() {
    if (!this.range) this.pen = null;
    this.marking.pointer.dropSelection();
    this.select(null);
  }

  #picked() {
    const [label = NOTHING] = this.picker.value;
    this.marking.pointer.takeSelection();
    if (this.tones.has(label)) return this.giveLabel(label);
    const { length } = this.state.passages;
    this.pen = null;
    this.answerWithout(label, length ? `That removed ${length} passage${length > 1 ? "s" : ""}. Undo brings ${length > 1 ? "them" : "it"} back.` : "");
    // Whoever has lost passages by it stays to read that.
    if (!length) this.onChosen();
  }

  answerWithout(special, news) {
    this.commit({ passages: [], special }, { news });
  }

  // A second click on "Nothing to mark" takes it back.
  #unpicked() {
    if (this.state.special && this.picker.isBlank) this.commit({});
    else this.onChange();
  }
}
