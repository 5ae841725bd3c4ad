// An item in its context: a sentence in its document, or a headline with its target marked.
// It needs css/item-view.css, and a container with a height of its own.
//
//   const view = new ItemView(container, "/api/v1/projects/SLUG/");
//   view.show(item)        at once; an item as `next/` gives it: id, text, target, date, document, position, round
//   view.prefetch(item)    fetch its context ahead of time
//   view.note(id, labels)  show these as the viewer's own labels of an item

import { call } from "./api.js";
import { element } from "./dom.js";

const BLOCK = 50;
const AROUND = 20;
const KEPT_BLOCKS = 60;

// As the other pages write it: 4 Sep 2026.
const day = (date) => new Date(date).toUTCString().slice(5, 16).replace(/^0/, "");

export function answerText(labels) {
  return labels.join(", ") || "None applies";
}

// The text, with each mention of the target in a <mark>: as a word if it occurs as one.
export function withTarget(text, target) {
  if (!target) return [text];
  const literal = target.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  // Safari before 16.4 cannot look behind, so the sign before a word is a group of its own.
  const asWord = new RegExp(`(^|[^\\p{L}\\p{N}])(${literal})(?![\\p{L}\\p{N}])`, "iu");
  const parts = text.split(asWord.test(text) ? asWord : new RegExp(`()(${literal})`, "iu"));
  return parts.map((part, index) => (index % 3 === 2 ? element("mark", {}, part) : part));
}

export class ItemView {
  #blocks = new Map();
  #own = new Map();
  #rows = new Map();
  #range = null;

  constructor(container, api) {
    this.api = api;
    this.head = element("p", { class: "item-head" });
    this.body = element("div", { class: "item-body", tabindex: 0, role: "region", "aria-label": "Text" });
    container.classList.add("item-view");
    container.replaceChildren(this.head, this.body);
    // Turning a phone, or zooming, would leave the sentence out of sight.
    new ResizeObserver(() => this.item && this.#centre()).observe(container);
  }

  show(item) {
    const before = this.item;
    this.item = item;
    const target = item.target && element("span", { class: "item-target" }, "Target ", element("mark", { dir: "auto" }, item.target));
    const place = item.document && element("span", {}, element("bdi", {}, item.document.name), ` · sentence ${item.position + 1}`);
    const again = item.round > 0 && element("span", { class: "badge warning" }, "Coding again");
    this.head.replaceChildren(...[target, place, item.date && element("time", { datetime: item.date }, day(item.date)), again].filter(Boolean));
    const [first, last] = blocksAround(item);
    const range = this.#range;
    if (range && range.document === item.document?.id && range.first <= first && last <= range.last && this.#rows.has(item.id)) {
      this.#repaint(before.id);
      this.#repaint(item.id);
    } else {
      this.#draw(first, last);
      if (item.document && !this.#range) this.prefetch(item).then(() => this.item === item && (this.#draw(first, last), this.#centre()));
    }
    this.#centre();
  }

  prefetch(item) {
    return this.#fetch(item.document, ...blocksAround(item));
  }

  note(id, labels) {
    this.#own.set(id, labels);
    this.#repaint(id);
  }

  #fetch(document, first, last) {
    return Promise.all(blockNumbers(document, first, last).map((number) => {
      const name = `${document.id}/${number}`;
      if (!this.#blocks.has(name)) {
        const block = {};
        block.loaded = call("GET", `${this.api}documents/${document.id}/sentences/?start=${number * BLOCK}&count=${BLOCK}`)
          .then((reply) => Object.assign(block, reply), () => this.#blocks.delete(name));
        this.#blocks.set(name, block);
        if (this.#blocks.size > KEPT_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
      }
      return this.#blocks.get(name).loaded;
    }));
  }

  // Draws as much as has arrived, and the item itself in any case.
  #draw(first, last) {
    const { item } = this;
    const blocks = blockNumbers(item.document, first, last).map((number) => this.#blocks.get(`${item.document.id}/${number}`));
    const complete = item.document && blocks.every((block) => block?.sentences);
    const others = blocks.flatMap((block) => block?.sentences ?? []).filter((one) => one.id !== item.id);
    const sentences = [...others, item].sort((a, b) => a.position - b.position);
    this.#range = complete ? { document: item.document.id, first, last } : null;
    this.#rows = new Map(sentences.map((sentence) => [sentence.id, { sentence, node: this.#row(sentence) }]));
    const more = (text, from, to) => element("button", { class: "quiet small", onclick: () => this.#extend(from, to) }, text);
    this.body.classList.toggle("alone", !item.document);
    this.body.replaceChildren(...[
      complete && first > 0 && more("Show earlier sentences", first - 1, last),
      ...[...this.#rows.values()].map((row) => row.node),
      complete && blocks.at(-1).more && more("Show later sentences", first, last + 1),
    ].filter(Boolean));
  }

  async #extend(first, last) {
    const { item } = this;
    await this.#fetch(item.document, first, last);
    if (this.item !== item) return;
    const offset = () => this.#rows.get(item.id).node.offsetTop;
    const kept = this.body.scrollTop - offset();
    this.#draw(first, last);
    this.body.scrollTop = offset() + kept;
  }

  #row(sentence) {
    const current = sentence.id === this.item.id;
    const labels = !current && (this.#own.has(sentence.id) ? this.#own.get(sentence.id) : sentence.labels);
    return element("p", { class: "sentence", "aria-current": current && "true", dir: "auto" },
      element("span", { class: "item-text" }, withTarget(sentence.text, current && this.item.target)),
      labels && element("span", { class: "badge", dir: "auto" }, answerText(labels)));
  }

  #repaint(id) {
    const row = this.#rows.get(id);
    row?.node.replaceWith((row.node = this.#row(row.sentence)));
  }

  // Always at the same height, so that the eyes need not hunt for it.
  #centre() {
    const { node } = this.#rows.get(this.item.id);
    this.body.scrollTop = node.offsetTop - Math.max(0, Math.min(this.body.clientHeight * 0.36, this.body.clientHeight - node.offsetHeight));
  }
}

function blocksAround({ position }) {
  return [Math.max(0, position - AROUND), position + AROUND].map((at) => Math.floor(at / BLOCK));
}

function blockNumbers(document, first, last) {
  return document ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : [];
}
