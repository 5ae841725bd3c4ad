// An item's answers: a list of the distinct ones, or for label sets a grid of labels by annotators.

import { element } from "../dom.js";
import { answerText } from "../item-view.js";

const same = (a, b) => Boolean(a && b) && a.length === b.length && a.every((name) => b.includes(name));

// What the picker starts with: the gold, or else the labels that everyone gave.
export function startingLabels(shown, codebook) {
  if (shown.gold) return shown.gold;
  const given = shown.answers.map((answer) => answer.labels).filter(Boolean);
  const unanimous = given[0]?.filter((name) => given.every((labels) => labels.includes(name)));
  return codebook.multiple && unanimous?.length ? unanimous : null;
}

export class Answers {
  // `offered` is the names that can be picked today: an old answer may hold a retired one.
  constructor(shown, codebook, offered, { onPick }) {
    Object.assign(this, { offered, onPick, ticks: new Map(), options: [] });
    this.given = shown.answers.filter((answer) => answer.labels);
    for (const answer of this.given) this.#option(answer.labels).answers.push(answer);
    this.options.sort((a, b) => b.answers.length - a.answers.length);
    for (const doubt of shown.doubts) {
      const labels = doubt.labels ?? doubt.other?.gold;
      if (labels) this.#option(labels).source ??= { model: "The model", twin: "The like text" }[doubt.reason];
    }
    this.options.forEach((option, index) => (option.key = codebook.free_keys[index]));
    const remarks = shown.answers.filter((answer) => answer.comment || answer.flagged).map(remark);
    const body = !this.options.length ? element("p", { class: "muted" }, "Nobody has answered it.")
      : codebook.multiple ? this.#grid(shown.gold ?? []) : this.options.map((option) => this.#button(option, answerText(option.labels), element("small", { dir: "auto" }, whose(option))));
    this.also = element("p", { class: "small", dir: "auto" });
    this.nodes = [body, this.also, remarks].flat();
  }

  // How many gave each label, for the picker to show beside it.
  get marks() {
    const counts = {};
    for (const { labels } of this.given) for (const name of labels.length ? labels : ["(none)"]) counts[name] = (Object.hasOwn(counts, name) ? counts[name] : 0) + 1;
    return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, `×${count}`]));
  }

  take(key) {
    const option = this.options.find((one) => one.key === key);
    if (option) this.onPick(option.labels);
    return Boolean(option);
  }

  paint(picked) {
    this.picked = picked ?? [];
    for (const option of this.options) option.button.setAttribute("aria-pressed", same(option.labels, picked));
    for (const [name, box] of this.ticks) box.checked = this.picked.includes(name);
    const others = this.ticks.size ? this.picked.filter((name) => !this.ticks.has(name)) : [];
    Object.assign(this.also, { hidden: !others.length, textContent: `Also picked: ${others.join(", ")}` });
  }

  #option(labels) {
    if (!this.options.some((one) => same(one.labels, labels))) this.options.push({ labels, answers: [] });
    return this.options.find((one) => same(one.labels, labels));
  }

  #button(option, ...content) {
    const onclick = () => this.onPick(option.labels);
    option.button = element("button", { class: "take", onclick, title: answerText(option.labels) }, option.key && element("kbd", {}, option.key), content.map((part) => (typeof part === "string" ? element("span", { dir: "auto" }, part) : part)));
    return option.button;
  }

  // Annotators who gave the same answer share a column.
  #grid(gold) {
    const used = new Set([...this.options.flatMap((option) => option.labels), ...gold]);
    const names = [...new Set([...this.offered.filter((name) => used.has(name)), ...used])];
    const head = this.options.map((option) => element("th", { scope: "col" }, this.#button(option, whose(option), !option.labels.length && element("small", {}, "none applies"))));
    const rows = names.map((name) => {
      const onchange = ({ target }) => {
        const picked = target.checked ? [...this.picked, name] : this.picked.filter((one) => one !== name);
        this.onPick(picked.length ? picked : null);
      };
      const box = element("input", { type: "checkbox", onchange, disabled: !this.offered.includes(name) });
      this.ticks.set(name, box);
      const chose = this.options.map((option) => option.labels.includes(name));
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

function remark({ annotator, labels, comment, flagged }) {
  const who = [annotator, labels ? answerText(labels) : "No answer", flagged && "flagged"].filter(Boolean).join(" · ");
  return element("blockquote", {}, element("p", { dir: "auto" }, comment), element("bdi", { class: "muted" }, who));
}
