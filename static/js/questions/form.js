// All questions of a codebook, for one item. It needs css/picker.css, and the codebook as
// `annotation.codebook.keys.for_form` gives it. An answer is in the API's shape: a list of labels
// if the codebook is plain, and otherwise each value by question name.
//
//   const form = new Form(container, codebook, { onChange, onDone, onMove, typeToSearch, mayUnlock, marking });
//   form.set(answer, { locked })   start afresh. The questions named in `locked` are only shown
//   form.value                     the answer to the open questions; null while any is missing
//   form.draft                     the same, however incomplete
//   form.pointAtMissing()          go to what is missing; returns a sentence that says what to do
//   form.get(name), form.put(name, value)    one question's value, or null
//   form.current, form.goTo(name), form.moveOn()   the question that takes the keys
//   form.beside(name, nodes)       show these with a question, until the next `set`
//   form.mark(name, { label: text })         a short note beside its labels, until the next `set`
//   form.suggest(sent), form.accept()        highlight a suggestion as the API sends it; pick it
//   form.handleKey(event)          give it each keydown; true if it used the key
//
// onChange() follows every change by the user, and onMove(name) every step to another question.
// onDone() and typeToSearch are the picker's, and only for a plain codebook. With mayUnlock, a
// locked question opens while it is current, and joins the answer if it is changed or newly asked.
// A codebook that `has_passages` needs the `marking` of passages/marking.js.
//
// With several questions it takes the picker's keys, ↑ ↓, and Enter while a later one awaits an answer.

import { element } from "../dom.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { answerText, isByQuestion, NONE_APPLIES, passageQuestions } from "./answer-text.js";
import { gridQuestions, Row } from "./row.js";

export class Form {
  #rows = new Map();
  #current = null;
  // What was used last. Under a pointer nothing may scroll, and under a finger no keyboard may spring up.
  #device = matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard";

  constructor(container, codebook, { onChange, onDone, onMove, typeToSearch = false, mayUnlock = false, marking = null } = {}) {
    const { plain, questions, limits } = codebook;
    Object.assign(this, { container, plain, onChange, onMove, mayUnlock, marking });
    const inGrid = gridQuestions(questions);
    for (const question of questions) {
      const row = new Row(question, {
        lone: plain, inGrid: inGrid.has(question), limits, marking, onChange: () => this.#changed(row),
        ...(plain ? { onDone, typeToSearch } : { onChosen: () => this.moveOn() }),
      });
      for (const type of ["click", "focusin"]) row.element.addEventListener(type, (event) => this.#touch(row, event));
      this.#rows.set(question.name, row);
      if (question.kind === "passages") passageQuestions.add(question.name);
    }
    this.rows = [...this.#rows.values()];
    this.list = element("div", { class: "questions", tabindex: !plain && 0, role: !plain && "group", "aria-label": !plain && "Questions" }, this.rows.map((row) => row.element));
    this.list.addEventListener("pointerdown", (event) => (this.#device = event.pointerType));
    this.list.addEventListener("keydown", () => (this.#device = "keyboard"), true);
    this.hint = element("div", { class: "form-hint", dir: "auto" });
    this.spoken = element("p", { class: "visually-hidden", role: "status" });
    const define = element("button", { type: "button", class: "quiet small", onmousedown: (event) => event.preventDefault(), onclick: () => this.define() }, "Definitions", element("kbd", {}, "."));
    container.classList.add("question-form");
    container.classList.toggle("several", !plain);
    container.classList.toggle("may-unlock", mayUnlock);
    container.replaceChildren(this.list, ...(plain ? [] : [element("div", { class: "form-foot" }, this.hint, define), this.spoken]));
    this.#start(null, []);
  }

  get value() {
    return this.#missing.length ? null : this.draft;
  }

  get draft() {
    if (this.plain) return this.rows[0].value;
    return Object.fromEntries(this.#open.filter((row) => row.value !== null).map((row) => [row.name, row.value]));
  }

  get current() {
    return this.#current?.name ?? null;
  }

  set(answer, { locked = [] } = {}) {
    // Keys would otherwise go on working the button that was pressed for the last item.
    if (this.container.contains(document.activeElement)) document.activeElement.blur();
    this.#start(answer, locked);
    if (this.plain) return;
    // Only the list scrolls, since on a phone the text above it is still to be read.
    this.list.scrollTop = (this.#current?.element.offsetTop ?? 0) - this.list.clientHeight / 2;
    this.#focusField();
  }

  get(name) {
    const row = this.#rows.get(name);
    return row?.asked ? row.value : null;
  }

  put(name, value) {
    const row = this.#rows.get(name);
    row.control.set(value);
    if (row.lock) row.lock.touched = true;
    this.#paint();
  }

  controlOf(name) {
    return this.#rows.get(name)?.control;
  }

  labelsOf(name) {
    return this.#rows.get(name).picker?.choices ?? [];
  }

  beside(name, nodes) {
    this.#rows.get(name)?.beside.replaceChildren(...[nodes].flat().filter(Boolean));
  }

  mark(name, marks) {
    this.#rows.get(name)?.picker?.mark(marks);
  }

  // While it is frozen, it can be read and scrolled but not changed.
  freeze(frozen) {
    for (const part of this.list.querySelectorAll(".picker-board, .picker-valences, .picker-search, .answer-field, .passage-tools, .passage-note")) part.inert = frozen;
    if (this.marking) this.marking.frozen = frozen;
  }

  define() {
    this.#current?.control.define();
  }

  // Puts a label's definition in the hint.
  describe(name, label) {
    this.#rows.get(name)?.picker?.describe(label);
  }

  suggest(sent) {
    const byName = new Map(Object.entries(sent?.questions ?? {}));
    for (const row of this.rows) row.picker?.suggest(this.plain ? sent : (byName.get(row.name) ?? null));
  }

  // With several questions, it fills those that have no answer yet, and goes to the first that is left.
  accept() {
    if (this.plain) return this.rows[0].picker.accept();
    for (const row of this.rows) {
      if (this.#isOpen(row) && row.picker?.suggestion && row.control.isBlank) row.picker.accept();
    }
    this.#moveTo(this.#open.find((row) => this.#awaits(row)) ?? this.#current);
  }

  pointAtMissing() {
    const [first, ...others] = this.#missing;
    if (this.plain || !first) return first?.control.missing ?? "";
    for (const row of this.#missing) row.pointedAt = true;
    this.#moveTo(first);
    first.element.scrollIntoView({ block: "nearest" });
    const more = others.length ? ` ${others.length} more ${others.length === 1 ? "is" : "are"} marked.` : "";
    return `${first.control.isBlank ? `“${first.title}” needs an answer.` : `“${first.title}”: ${first.control.missing}`}${more}`;
  }

  goTo(name) {
    const row = this.#rows.get(name);
    if (row && this.#canVisit(row)) this.#moveTo(row);
  }

  // Goes to a question and scrolls only the list, since the pointer is at work elsewhere on the page.
  turnTo(name) {
    this.#device = "mouse";
    this.goTo(name);
    if (this.current === name) this.list.scrollTop = this.#current.element.offsetTop;
  }

  // To the next question that was found missing, or else the next that is open.
  moveOn() {
    const later = this.#after(this.#current).filter((row) => this.#isOpen(row));
    this.#moveTo(later.find((row) => row.pointedAt) ?? later[0] ?? this.#current);
  }

  handleKey(event) {
    if (this.plain) return this.rows[0].picker.handleKey(event);
    if (this.marking?.handleKey(event)) return (this.#device = "keyboard"), true;
    if (!isShortcut(event, this.list)) return false;
    this.#device = "keyboard";
    const used = this.#press(keyOf(event), event) ?? this.#current?.control.handleKey(event) ?? false;
    if (used) event.preventDefault();
    return used;
  }

  // Whether the form used the key, or null if it is for the current question.
  #press(key, event) {
    const row = this.#current;
    const earlier = this.rows.slice(0, Math.max(0, this.rows.indexOf(row))).filter((one) => this.#canVisit(one)).at(-1);
    if (key === "ArrowDown") this.#moveTo(this.#after(row).find((one) => this.#canVisit(one)) ?? row);
    else if (key === "ArrowUp") this.#moveTo(earlier ?? row);
    else if (key === "Enter") return !event.target.closest("a, summary, button:not(.pick)") && this.#goToAwaited(event);
    else if (key === " ") return !event.target.closest("button, summary") && (event.repeat || this.accept(), true);
    else if (key !== "Backspace" || event.repeat || !row?.control.isBlank || !earlier) return null;
    else {
      this.#moveTo(earlier);
      // The last key was the one that chose it.
      if (earlier.picker && this.#isOpen(earlier)) earlier.picker.handleKey(event);
    }
    return true;
  }

  #goToAwaited(event) {
    const row = this.#current;
    const next = row && !(this.#isOpen(row) && row.isMissing) && this.#after(row).find((one) => this.#isOpen(one) && this.#awaits(one));
    if (next && !event.repeat) this.#moveTo(next);
    return Boolean(next);
  }

  #start(answer, locked) {
    const given = new Map(this.plain ? [[this.rows[0].name, Array.isArray(answer) ? answer : null]] : Object.entries(isByQuestion(answer) ? answer : {}));
    for (const row of this.rows) {
      const value = given.get(row.name) ?? null;
      row.picker?.mark({});
      row.control.set(value);
      row.beside.replaceChildren();
      row.asked = this.#asks(row);
      row.lock = locked.includes(row.name) ? { value, asked: row.asked } : null;
      row.pointedAt = false;
    }
    // Whoever comes back to a whole answer has seen its optional questions.
    const whole = this.#open.some((row) => row.value !== null) && !this.#missing.length;
    for (const row of this.rows) row.passed = whole;
    this.#current = this.#open[0] ?? null;
    this.#paint();
    this.#showHint();
  }

  #asks({ question }) {
    return question.ask_if.every(({ question: name, labels }) => {
      const value = this.get(name);
      return value !== null && (value.length === 0 ? [NONE_APPLIES] : [value].flat()).some((label) => labels.includes(label));
    });
  }

  #isOpen(row) {
    return row.asked && (!row.lock || (this.mayUnlock && (row.isChanged || !row.lock.asked)));
  }

  #canVisit(row) {
    return row.asked && (this.mayUnlock || !row.lock);
  }

  #awaits(row) {
    return row.isMissing || (row.value === null && !row.passed);
  }

  get #open() {
    return this.rows.filter((row) => this.#isOpen(row));
  }

  get #missing() {
    return this.#open.filter((row) => (this.plain ? row.value === null : row.isMissing));
  }

  #after(row) {
    return this.rows.slice(this.rows.indexOf(row) + 1);
  }

  #changed(row) {
    if (row.lock) row.lock.touched = true;
    this.#setCurrent(row);
    this.onChange?.();
  }

  // The buttons of a control say for themselves what was chosen, and may have moved on already.
  #touch(row, event) {
    const isChoice = event.type === "click" && event.composedPath().some((part) => part.matches?.("button, [role=option]"));
    if (isChoice || !this.#canVisit(row) || row === this.#current) return;
    this.#setCurrent(row);
    if (event.type === "click") this.#focusField();
  }

  #moveTo(row) {
    if (!row) return;
    const moved = row !== this.#current;
    const focused = this.list.contains(document.activeElement) ? document.activeElement : null;
    this.#setCurrent(row);
    if (moved && focused?.matches("button") && row.picker) row.body.querySelector(".pick").focus({ preventScroll: true });
    else if (moved && focused) focused.blur();
    if (this.#device === "keyboard") row.element.scrollIntoView({ block: "nearest" });
    this.#focusField();
  }

  #setCurrent(row) {
    const left = this.#current;
    this.#current = row;
    this.#paint();
    if (row === left) return;
    if (left) left.passed = true;
    this.#showHint();
    const keys = row.question.nodes.slice(0, 12).map((node) => `${node.key} ${node.name}`).join(", ");
    this.spoken.textContent = [row.title, row.value !== null && `Now ${answerText(row.value, row.name)}`, keys].filter(Boolean).join(". ");
    this.onMove?.(row.name);
  }

  #focusField() {
    // Someone who is typing in another field keeps the cursor.
    if (this.#device !== "touch" && !document.activeElement.matches("input, textarea, select")) this.#current?.control.focus?.();
  }

  #showHint() {
    const row = this.#current;
    const help = row?.inGrid && row.question.help && element("p", {}, row.question.help);
    if (!this.plain) this.hint.replaceChildren(...[help, row?.control.hint].filter(Boolean));
  }

  // Conditions point backwards, so one pass in order settles them.
  #paint() {
    for (const row of this.rows) {
      row.asked = this.#asks(row);
      const current = !this.plain && row === this.#current && row.asked;
      row.paint({ open: this.#isOpen(row) || current, current });
    }
    this.marking?.follow(this);
  }
}
