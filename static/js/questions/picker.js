// The label picker, for one question. It needs css/picker.css, and the question as
// `annotation.codebook.keys.for_picker` gives it. Labels are names, as in the API.
//
//   const picker = new Picker(container, question, { onChange, onChosen, onDone, typeToSearch, compact });
//   picker.handleKey(event)   give it each keydown; true if it used the key
//   picker.value              the names picked; [] for "none applies"; null if there is no answer yet
//   picker.missing            while value is null: a sentence that says what to do
//   picker.set(labels)        start afresh with these picked, or with nothing (null)
//   picker.suggest(sent)      highlight a suggestion as the API sends it, or none (null)
//   picker.accept()           pick the suggestion; a partial one only narrows the choice
//   picker.mark({ name: text })   a short note beside labels, such as who chose them
//   picker.define()           open the definitions and examples
//
// onChange() follows every change by the user. onDone() follows the keys that give a whole answer
// by themselves: "none applies", or Space for the suggestion, with nothing else picked.
// onChosen() follows any key or click after which there is nothing more to pick.
// A compact picker is one of several: it has a search box only if it has many labels, and leaves
// its `hint` for the form to show.
//
// Its keys are the labels', question.none_key and cannot_tell_key, Space, / . Backspace Escape ↑ ↓ and, with
// typeToSearch, any other letter. It never takes Enter (outside the search box), ← → or
// question.free_keys (unless typeToSearch).

import { element } from "../dom.js";
import { isSecondClick } from "../double-press.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { answerText, CANNOT_TELL, NONE_APPLIES } from "./answer-text.js";
import { LabelSearch, showDefinitions } from "./picker-lookup.js";
import { paintPicker, smallestWith } from "./picker-paint.js";

const MAX_UNSEARCHED = 12;

export class Picker {
  #picked = new Set();
  #special = null; // NONE_APPLIES or CANNOT_TELL, which go with no label.
  #open; // The group, or the category awaiting its valence, that the next key chooses within.
  #typed = "";
  #narrowed = null;
  #marks = {};
  #nodes = [];
  suggestion = null;

  constructor(container, question, { onChange, onChosen, onDone, typeToSearch = false, compact = false, noneTitle = "None applies" } = {}) {
    Object.assign(this, { question, onChange, onChosen, onDone, compact });
    this.root = this.#open = { labels: [] };
    this.root.children = question.nodes.map((node) => this.#build(node, this.root));
    this.categories = this.#nodes.filter((node) => !node.children);
    this.typeToSearch = typeToSearch && !question.cannot_tell_key && this.#nodes.every((node) => /^\d+$/.test(node.key));
    this.search = new LabelSearch(this.categories, this.typeToSearch, (node, label) => this.#choose(node, label));
    const specials = [[NONE_APPLIES, question.none_key, noneTitle], [CANNOT_TELL, question.cannot_tell_key, "Cannot tell"]];
    this.specialButtons = new Map(specials.filter(([, key]) => key).map(([name, key, title]) =>
      [name, this.#button(key, title, () => this.#chooseSpecial(this.#special === name ? null : name))]));
    for (const button of this.specialButtons.values()) button.classList.add("none");
    this.valenceButtons = question.valences.map((name, index) => this.#button(`${index + 1}`, name, () => this.#chooseValence(index)));
    this.hint = element("p", { class: "picker-hint", dir: "auto" });
    this.spoken = element("p", { class: "visually-hidden", role: "status" });
    const nested = this.root.children.some((node) => node.children);
    this.board = element("div", { class: `picker-board ${nested ? "nested" : "flat"}`, role: "group", "aria-label": "Labels" },
      this.root.children.map((node) => node.element), [...this.specialButtons.values()]);
    const define = element("button", { type: "button", class: "quiet small", onclick: () => this.define() }, "Definitions", element("kbd", {}, "."));
    container.classList.add("picker");
    const valences = this.valenceButtons.length > 0 && element("div", { class: "picker-valences", role: "group", "aria-label": "Valence" }, this.valenceButtons);
    container.replaceChildren(...[
      (!compact || this.categories.length > MAX_UNSEARCHED) && element("div", { class: "picker-tools" }, this.search.element, !compact && define),
      this.board,
      (!compact || valences) && element("div", { class: "picker-foot" }, valences, !compact && this.hint),
      this.spoken,
    ].filter(Boolean));
    // A click leaves the focus alone, so that Space and Enter keep their meaning.
    container.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
    this.#paint();
  }

  get value() {
    if (this.#special) return this.#special === CANNOT_TELL ? [CANNOT_TELL] : [];
    if (this.#awaitingValence || !this.#picked.size) return null;
    return this.root.labels.filter((name) => this.#picked.has(name));
  }

  get isBlank() {
    return !this.#special && !this.#picked.size && this.#open === this.root && !this.#typed;
  }

  // Whether a group is open, or a key is half typed.
  get isMidway() {
    return this.#open !== this.root || Boolean(this.#typed);
  }

  // The names that an answer can hold.
  get choices() {
    return this.specialButtons.has(CANNOT_TELL) ? [...this.root.labels, CANNOT_TELL] : this.root.labels;
  }

  get missing() {
    if (this.#awaitingValence) return `Choose a valence for ${this.#open.name}.`;
    return this.question.none_key ? "Choose a label, or “None applies”." : "Choose a label first.";
  }

  set(labels) {
    this.#picked = new Set(labels?.filter?.((name) => this.root.labels.includes(name)));
    const special = labels?.length === 0 ? NONE_APPLIES : labels?.[0];
    this.#special = this.specialButtons.has(special) ? special : null;
    this.#narrowed = this.focused = null;
    this.#enter(this.root);
    this.search.close();
    this.#paint();
  }

  suggest(suggestion) {
    if (suggestion === this.suggestion) return;
    this.suggestion = suggestion;
    this.#paint();
  }

  mark(marks) {
    if (!Object.keys(marks).length && !Object.keys(this.#marks).length) return;
    this.#marks = marks;
    this.#paint();
  }

  accept() {
    const { labels, partial } = this.suggestion;
    if (partial) {
      const node = smallestWith(this.root, partial.labels);
      if (!this.question.multiple) this.#picked.clear();
      this.#narrowed = new Set(partial.labels);
      if (!node.children) return this.#choose(node);
      this.#enter(node);
    } else {
      this.set(this.question.multiple && labels.length ? [...this.#picked, ...labels] : labels);
    }
    this.#changed();
  }

  describe(label) {
    this.#describe((this.focused = this.categories.find((node) => node.labels.includes(label))));
  }

  define() {
    showDefinitions(this.question, this.#nodes, this.focused);
  }

  handleKey(event) {
    const used = isShortcut(event, this.board) && this.#press(this.#keyOf(event), event);
    if (used) event.preventDefault();
    return used;
  }

  // A label may have a letter of another script as its key. That comes before the Latin one beside it.
  #keyOf(event) {
    const [key, letter] = [keyOf(event), letterOf(event)];
    return !/\d/.test(key) && this.#open.children?.some((node) => node.key === letter) ? letter : key;
  }

  #press(key, event) {
    if (key === "ArrowDown" || key === "ArrowUp") return this.#moveFocus(key === "ArrowDown" ? 1 : -1);
    // A key that is held down must not answer item after item.
    if (event.repeat) return key === " ";
    const untouched = !this.#picked.size && !this.#awaitingValence;
    if (key === " ") {
      if (!this.suggestion || event.target.closest?.("button, summary")) return false;
      this.accept();
      if (untouched && !event.shiftKey && !this.suggestion.partial && this.value) this.onDone?.();
    } else if (key === this.question.none_key) {
      this.#chooseSpecial(NONE_APPLIES);
      // On a Russian keyboard this key is also "ч", with which someone may be starting to search.
      const searching = this.typeToSearch && letterOf(event) !== key && this.search.hasWordStartingWith(letterOf(event));
      if (untouched && !searching) this.onDone?.();
    } else if (key === this.question.cannot_tell_key && !event.shiftKey) this.#chooseSpecial(CANNOT_TELL);
    else if (key === "/") this.search.open("");
    else if (key === ".") this.define();
    else if (key === "Escape" || key === "Backspace") this.#stepBack(key === "Escape");
    else if (this.typeToSearch && /^\p{L}$/u.test(key)) this.search.open(letterOf(event));
    else return this.#type(key);
    return true;
  }

  #type(key) {
    if (this.#awaitingValence) return Boolean(this.valenceButtons[key - 1]) && (this.#chooseValence(key - 1), true);
    const typed = this.#typed + key;
    const match = key.length === 1 && this.#open.children.find((node) => node.key.startsWith(typed));
    if (!match) return false;
    if (match.key === typed) this.#choose(match);
    else this.#typed = typed;
    this.#paint();
    match.button.scrollIntoView({ block: "nearest" });
    return true;
  }

  #choose(node, label) {
    this.focused = node;
    const left = node.labels.filter((name) => this.#narrowed?.has(name));
    const options = left.length ? left : node.labels;
    const had = node.labels.find((name) => this.#picked.has(name));
    if (node.children) this.#enter(this.#open === node ? node.parent : node);
    else if (label || options.length === 1) this.#toggle(node, label ?? options[0]);
    else if (had && this.question.multiple) this.#toggle(node, had);
    else {
      if (!this.question.multiple) this.#picked.clear();
      this.#special = null;
      this.#enter(node);
    }
    this.#changed();
    if (!node.children && !this.question.multiple && this.value) this.onChosen?.();
  }

  // A second click takes back a choice that may be left empty.
  #click(node) {
    const takesBack = this.compact && !this.question.required && !this.question.multiple && !node.children && node.labels.length === 1 && this.#picked.has(node.labels[0]);
    takesBack ? this.#chooseSpecial(null) : this.#choose(node);
  }

  #chooseValence(index) {
    const node = this.#valenced;
    if (node) this.#choose(node, node.labels[index]);
  }

  #chooseSpecial(name) {
    this.set(name === NONE_APPLIES ? [] : name && [name]);
    this.#changed();
    if (name) this.onChosen?.();
  }

  #toggle(node, label) {
    const remove = this.#picked.has(label) && this.question.multiple;
    for (const name of this.question.multiple ? node.labels : [...this.#picked]) this.#picked.delete(name);
    if (!remove) this.#picked.add(label);
    this.#special = null;
    this.#narrowed = null;
    this.#enter(this.root);
  }

  // Undo the last key, or with `all` the whole way down the tree; at the top, the picks.
  #stepBack(all) {
    const last = [...this.#picked].at(-1);
    this.#narrowed = null;
    if (this.#typed) this.#typed = "";
    else if (this.#open !== this.root) this.#enter(all ? this.root : this.#open.parent);
    else if (all || !last) this.set(null);
    else {
      const node = this.categories.find((one) => one.labels.includes(last));
      this.#picked.delete(last);
      this.#enter(node.labels.length > 1 ? node : node.parent);
    }
    this.#changed();
  }

  #enter(node) {
    this.#open = node;
    this.#typed = "";
  }

  #moveFocus(step) {
    const buttons = [...this.board.querySelectorAll("button"), ...this.valenceButtons].filter((one) => one.offsetParent && !one.disabled);
    const at = buttons.indexOf(document.activeElement);
    buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length).focus();
    return true;
  }

  get #awaitingValence() {
    return !this.#open.children;
  }

  // The category that the valence buttons speak of.
  get #valenced() {
    if (this.#awaitingValence) return this.#open;
    const last = [...this.#picked].at(-1);
    return this.categories.find((node) => node.labels.length > 1 && node.labels.includes(last));
  }

  #changed() {
    this.#paint();
    const picked = this.value && answerText(this.value);
    const options = this.#open.children?.slice(0, 12).map((node) => `${node.key} ${node.name}`) ?? this.question.valences.map((name, index) => `${index + 1} ${name}`);
    this.spoken.textContent = this.#open === this.root ? (picked ?? "Nothing picked") : `${this.#open.name}: ${options.join(", ")}`;
    this.onChange?.();
  }

  #build(spec, parent) {
    const node = { ...spec, parent, labels: spec.labels ?? [] };
    this.#nodes.push(node);
    node.element = node.button = this.#button(node.key, node.name, () => this.#click(node));
    node.button.classList.toggle("own-key", node.key === node.name);
    if (this.compact && node.definition) node.button.title = node.definition;
    for (const type of ["pointerenter", "focus"]) node.button.addEventListener(type, () => this.#describe((this.focused = node)));
    if (spec.children) {
      node.children = spec.children.map((child) => this.#build(child, node));
      node.button.classList.add("head");
      node.element = element("div", { class: "picker-group", role: "group", "aria-label": node.name },
        node.button, element("div", {}, node.children.map((child) => child.element)));
    }
    parent.labels.push(...node.labels);
    return node;
  }

  // A double click would tick a label and untick it again.
  #button(key, name, choose) {
    return element("button", { type: "button", class: "pick", onclick: (event) => isSecondClick(event) || choose() },
      element("kbd", {}, key), element("span", { dir: "auto" }, name), element("small"));
  }

  #describe(node) {
    this.hint.replaceChildren(...(node?.definition ? [element("b", {}, node.name), ` ${node.definition}`] : []));
  }

  #paint() {
    const state = { picked: this.#picked, special: this.#special, open: this.#open, typed: this.#typed, narrowed: this.#narrowed, marks: this.#marks, category: this.#valenced };
    paintPicker(this, this.#nodes, state);
    this.#describe(this.focused);
  }
}

const letterOf = (event) => event.key.toLowerCase();
