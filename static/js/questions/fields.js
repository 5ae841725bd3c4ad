// The controls for a number and for free text. The form uses them as it uses the picker.

import { element } from "../dom.js";
import { isSecondClick } from "../double-press.js";
import { isShortcut, keyOf, passKeys } from "../keyboard.js";
import { CANNOT_TELL } from "./answer-text.js";
import { showDefinitions } from "./picker-lookup.js";

const ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
const PAGE_KEYS = ["PageUp", "PageDown"];
const SIDEWAYS = ["ArrowLeft", "ArrowRight"];

class Field {
  #cannotTell = false;

  constructor(container, question, input, { onChange, onChosen, keyPrefix = "" }) {
    Object.assign(this, { question, input, onChange, onChosen });
    input.setAttribute("aria-label", question.prompt || question.name);
    input.addEventListener("input", () => this.#changed(false));
    passKeys(input, (event) => !this.usesKey(event));
    this.button = question.cannot_tell_key && element("button", {
      type: "button", class: "pick none live", "aria-pressed": "false",
      onmousedown: (event) => event.preventDefault(),
      onclick: (event) => isSecondClick(event) || this.#changed(!this.#cannotTell),
    }, element("kbd", {}, keyPrefix + question.cannot_tell_key), element("span", {}, "Cannot tell"));
    container.classList.add("answer-field");
    container.replaceChildren(...[input, this.button].filter(Boolean));
  }

  get typed() {
    return this.input.value.trim();
  }

  get isBlank() {
    return !this.#cannotTell && !this.typed;
  }

  get value() {
    return this.#cannotTell ? CANNOT_TELL : this.isBlank ? null : this.parse();
  }

  set(value) {
    this.#setCannotTell(Boolean(this.button) && value === CANNOT_TELL);
    this.input.value = value === CANNOT_TELL ? "" : (value ?? "");
  }

  focus() {
    this.input.focus({ preventScroll: true });
  }

  define() {
    showDefinitions(this.question, []);
  }

  handleKey(event) {
    if (!isShortcut(event, this.input) || event.repeat) return false;
    const key = keyOf(event);
    if (key === this.question.cannot_tell_key && !event.shiftKey) this.#changed(true);
    else if (key === ".") this.define();
    else if (key === "Escape" && event.target === this.input) this.input.blur();
    else if (["Escape", "Backspace"].includes(key) && this.#cannotTell) this.#changed(false);
    // After a click elsewhere, typing goes on in the field.
    else return this.resumesOn(event) && (this.focus(), false);
    event.preventDefault();
    return true;
  }

  #changed(cannotTell) {
    if (cannotTell) this.input.value = "";
    this.#setCannotTell(cannotTell);
    this.onChange();
    if (cannotTell) this.onChosen();
  }

  #setCannotTell(on) {
    this.#cannotTell = on;
    this.button?.setAttribute("aria-pressed", on);
  }
}

export class NumberField extends Field {
  constructor(container, question, { limits, ...options }) {
    // Phones' number pads have no minus.
    const inputmode = question.min !== null && question.min >= 0 && "decimal";
    super(container, question, element("input", { type: "text", inputmode, autocomplete: "off", placeholder: range(question) }), options);
    this.largest = limits.number;
  }

  get missing() {
    if (hasThousandsComma(this.typed)) return `Write ${this.typed.replace(",", "")} or ${this.typed.replace(",", ".")}, without the comma.`;
    return `Type a number${range(this.question) && ` (${range(this.question)})`}.`;
  }

  // A number that is typed replaces the one before.
  focus() {
    super.focus();
    this.input.select();
  }

  parse() {
    const typed = this.typed.normalize("NFKC").replace("−", "-");
    const number = /^-?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/.test(typed) && !hasThousandsComma(typed) ? Number(typed.replace(",", ".")) : NaN;
    return number >= (this.question.min ?? -this.largest) && number <= (this.question.max ?? this.largest) ? number : null;
  }

  // All other keys stay shortcuts while the cursor is in it.
  usesKey({ key }) {
    const edits = ["Backspace", "Delete", "Home", "End", ...SIDEWAYS].includes(key);
    return /^[\d.,-]$/.test(key) || (edits && this.input.value !== "");
  }

  resumesOn({ key }) {
    return /^[\d-]$/.test(key);
  }
}

export class TextField extends Field {
  constructor(container, question, { limits, ...options }) {
    super(container, question, element("textarea", { rows: 2, maxlength: limits.text, dir: "auto" }), { ...options, keyPrefix: "Esc " });
  }

  get missing() {
    return "Type an answer.";
  }

  parse() {
    return this.typed;
  }

  // Enter moves on, and Shift+Enter starts a line. An empty text has no use for a space or an arrow.
  usesKey({ key, shiftKey }) {
    const { value, selectionStart, selectionEnd } = this.input;
    if (key === "Enter") return shiftKey;
    if (key === "Escape" || PAGE_KEYS.includes(key)) return false;
    if (!value) return ![" ", "Backspace", ...ARROWS].includes(key);
    if (key === "ArrowUp") return selectionStart > 0;
    return key !== "ArrowDown" || selectionEnd < value.length;
  }

  resumesOn() {
    return false;
  }
}

// "1,500" is 1500 to some people and 1.5 to others.
const hasThousandsComma = (typed) => /^-?[1-9]\d{0,2},\d{3}$/.test(typed);

function range({ min, max }) {
  if (min !== null && max !== null) return `${min} to ${max}`;
  return min !== null ? `${min} or more` : max !== null ? `up to ${max}` : "";
}
