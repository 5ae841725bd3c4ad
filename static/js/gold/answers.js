// The answers to one question: a list of the distinct ones, or for label sets a grid of labels by annotators.

import { element } from "../dom.js";
import { answerIn, answerText, NONE_APPLIES } from "../questions/answer-text.js";

// Passages that differ only in their notes are the same answer.
export function isSame(a, b, { withNotes = false } = {}) {
  if (!Array.isArray(a) || !Array.isArray(b)) return a !== null && a === b;
  const keyOf = (one) => (one.label ? JSON.stringify([one.start, one.end, one.label, withNotes && one.note]) : one);
  const others = new Set(b.map(keyOf));
  return a.length === b.length && a.every((one) => others.has(keyOf(one)));
}

// What a question without gold starts with: the value, or else the labels of a set, that everyone gave.
export function startingValue({ question, given }, plain) {
  const [first = null, ...others] = given.map(({ value }) => value);
  if (!plain && others.every((value) => isSame(value, first))) return first;
  const unanimous = question.multiple && first?.filter((name) => others.every((labels) => labels.includes(name)));
  return unanimous?.length ? unanimous : null;
}

// What annotators wrote under a text question.
export function notes({ given, gold }) {
  const quotes = given.map(({ value, annotator }) => quote(answerText(value), annotator));
  return quotes.length > 0 && element("div", { class: gold === null ? "given-notes no-gold" : "given-notes" }, quotes);
}

// The comments and flags that came with an item's answers. A lone question's answer is short enough to repeat.
export function remarks({ answers }, plain) {
  return answers.filter((answer) => answer.comment || answer.flagged).map((answer) => {
    const given = answerIn(answer);
    return quote(answer.comment, [answer.annotator, given ? plain && answerText(given) : "No answer", answer.flagged && "flagged"].filter(Boolean).join(" · "));
  });
}

export class Answers {
  // `offered` is the names that can be picked today: an old answer may hold a retired one.
  constructor({ question, given, doubts, gold }, keys, offered, { lone, onPick }) {
    Object.assign(this, { given, offered, onPick, ticks: new Map(), options: [] });
    for (const answer of given) this.#option(answer.value).answers.push(answer);
    this.options.sort((a, b) => b.answers.length - a.answers.length || compare(a.value, b.value));
    for (const doubt of doubts) {
      const value = doubt.labels ?? doubt.other?.gold ?? null;
      if (value !== null) this.#option(value).source ??= { model: "The model", twin: "The like text" }[doubt.reason];
    }
    this.options.forEach((option, index) => (option.key = keys[index]));
    const body = !this.options.length ? element("p", { class: "muted" }, "Nobody has answered it.")
      : question.multiple && (lone || this.options.length > 1) ? this.#grid(gold ?? []) : this.options.map((option) => this.#button(option, answerText(option.value), element("small", { dir: "auto" }, whose(option))));
    this.also = element("p", { class: "small", dir: "auto" });
    this.nodes = [body, this.also].flat();
  }

  // How many gave each label, for the picker to show beside it.
  get marks() {
    const counts = new Map();
    for (const { value } of this.given) for (const name of value.length === 0 ? [NONE_APPLIES] : [value].flat()) counts.set(name, (counts.get(name) ?? 0) + 1);
    return Object.fromEntries([...counts].map(([name, count]) => [name, `×${count}`]));
  }

  take(key) {
    const option = this.options.find((one) => one.key === key);
    if (option) this.onPick(option.value);
    return Boolean(option);
  }

  paint(picked) {
    this.picked = picked ?? [];
    for (const option of this.options) option.button.setAttribute("aria-pressed", isSame(option.value, picked));
    for (const [name, box] of this.ticks) box.checked = this.picked.includes(name);
    const others = this.ticks.size ? this.picked.filter((name) => !this.ticks.has(name)) : [];
    Object.assign(this.also, { hidden: !others.length, textContent: `Also picked: ${others.join(", ")}` });
  }

  #option(value) {
    if (!this.options.some((one) => isSame(one.value, value))) this.options.push({ value, answers: [] });
    return this.options.find((one) => isSame(one.value, value));
  }

  #button(option, ...content) {
    const onclick = () => this.onPick(option.value);
    option.button = element("button", { class: "take", onclick, title: answerText(option.value) }, option.key && element("kbd", {}, option.key), content.map((part) => (typeof part === "string" ? element("span", { dir: "auto" }, part) : part)));
    return option.button;
  }

  // Annotators who gave the same answer share a column.
  #grid(gold) {
    const used = new Set([...this.options.flatMap((option) => option.value), ...gold]);
    const names = [...new Set([...this.offered.filter((name) => used.has(name)), ...used])];
    const head = this.options.map((option) => element("th", { scope: "col" }, this.#button(option, whose(option), !option.value.length && element("small", {}, "none applies"))));
    const rows = names.map((name) => {
      const onchange = ({ target }) => {
        const picked = target.checked ? [...this.picked, name] : this.picked.filter((one) => one !== name);
        this.onPick(picked.length ? picked : null);
      };
      const box = element("input", { type: "checkbox", onchange, disabled: !this.offered.includes(name) });
      this.ticks.set(name, box);
      const chose = this.options.map((option) => option.value.includes(name));
      return element("tr", { class: chose.includes(false) && "contested" },
        element("th", { scope: "row" }, element("label", {}, box, element("bdi", {}, name))),
        chose.map((yes) => element("td", {}, element("span", { role: "img", "aria-label": yes ? "Yes" : "No", class: !yes && "muted" }, yes ? "●" : "–"))));
    });
    return element("table", { class: "answer-grid" },
      element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Gold"), head)), element("tbody", {}, rows));
  }
}

function whose({ answers, source }) {
  const names = answers.map((answer) => answer.annotator).filter(Boolean).join(", ");
  const people = names || (answers.length && `${answers.length} annotator${answers.length > 1 ? "s" : ""}`);
  const suggested = answers.some((answer) => answer.assisted) && "saw a suggestion";
  return [people, suggested, source].filter(Boolean).join(" · ");
}

// As the server orders a lone question's answers, so that a place does not say whose an answer is.
function compare(a, b) {
  const [first, second] = [a, b].map((value) => (Array.isArray(value) ? value.join("\0") : value));
  return first < second ? -1 : 1;
}

function quote(text, source) {
  return element("blockquote", {}, element("p", { dir: "auto" }, text), source && element("bdi", { class: "muted" }, source));
}
