// An item in its context: a sentence in its document, a headline with its target marked, or a whole article.
// It needs css/item-view.css, and a container with a height of its own.
//
//   const view = new ItemView(container, "/api/v1/projects/SLUG/");
//   view.show(item)         at once; an item as `next/` gives it
//   view.isLong             whether it is a text to read at length. The container then has the class "long"
//   view.handleKey(event)   give it each keydown; true if it used the key to scroll
//   view.prefetch(item)     fetch its context ahead of time
//   view.note(id, answer)   show this as the viewer's own answer to an item

import { call } from "./api.js";
import { element } from "./dom.js";
import { isShortcut } from "./keyboard.js";
import { answerIn, answerText } from "./questions/answer-text.js";

const BLOCK = 50;
const AROUND = 20;
const KEPT_BLOCKS = 60;
// About 100 words.
const LONG_CHARACTERS = 600;
const LONG_LINES = 8;
// Two lines stay in view from one screenful to the next.
const OVERLAP_PX = 90;

// As the other pages write it: 4 Sep 2026.
const day = (date) => new Date(date).toUTCString().slice(5, 16).replace(/^0/, "");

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
  #width = 0;
  isLong = false;
  // Whether Space is for scrolling. A short text can outgrow a small window.
  scrolls = false;

  // With the `marking` of passages/marking.js, the item's text is that in which passages are marked.
  constructor(container, api, marking = null) {
    Object.assign(this, { container, api, marking });
    this.head = element("p", { class: "item-head" });
    this.body = element("div", { class: "item-body", tabindex: 0, role: "region", "aria-label": "Text" });
    container.classList.add("item-view");
    this.more = element("div", { class: "item-more", hidden: true },
      element("button", { class: "small", onmousedown: keepFocus, onclick: () => this.#turnPage(1) }, "↓ More follows", element("kbd", {}, "Space")));
    container.replaceChildren(this.head, this.body, this.more);
    new ResizeObserver(() => this.item && this.#resized()).observe(container);
    document.addEventListener("scroll", () => this.item && this.#showIfMore(), { capture: true, passive: true });
  }

  handleKey(event) {
    const isSpace = event.key === " " && !event.target.closest("button, summary");
    const direction = isSpace ? this.scrolls && (event.shiftKey ? -1 : 1) : { PageDown: 1, PageUp: -1 }[event.key];
    if (!direction || !this.item || !isShortcut(event)) return false;
    event.preventDefault();
    this.#turnPage(direction);
    return true;
  }

  show(item) {
    const shown = item.shown ?? [];
    const before = this.item;
    this.item = item;
    this.marking?.show(item);
    this.isLong = item.text.length > LONG_CHARACTERS || item.text.split("\n").length > LONG_LINES;
    this.container.classList.toggle("long", this.isLong);
    const target = item.target && element("span", { class: "item-target" }, "Target ", element("mark", { dir: "auto" }, item.target));
    const place = item.document && element("span", {}, element("bdi", {}, item.document.name), ` · part ${item.position + 1}`);
    const again = item.round > 0 && element("span", { class: "badge warning" }, "Coding again");
    this.head.replaceChildren(...[target, place, item.date && element("time", { datetime: item.date }, day(item.date)), again, ...shown.map(metadatum)].filter(Boolean));
    // With much metadata it scrolls, which a keyboard must be able to do.
    shown.length ? this.head.setAttribute("tabindex", 0) : this.head.removeAttribute("tabindex");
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

  note(id, answer) {
    this.#own.set(id, answer);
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
    const offset = () => this.#node.offsetTop;
    const kept = this.body.scrollTop - offset();
    this.#draw(first, last);
    this.body.scrollTop = offset() + kept;
  }

  #row(sentence) {
    const current = sentence.id === this.item.id;
    if (current && this.marking) return element("div", { class: "sentence", "aria-current": "true" }, element("div", { class: "item-text" }, this.marking.view.element));
    const answer = !current && (this.#own.get(sentence.id) ?? answerIn(sentence));
    const marked = (text) => withTarget(text, current && this.item.target);
    const text = current && this.isLong ? paragraphs(sentence.text).map((one) => element("span", { class: "paragraph", dir: "auto" }, marked(one))) : marked(sentence.text);
    return element("p", { class: "sentence", "aria-current": current && "true", dir: "auto" },
      element("span", { class: "item-text" }, text),
      answer && element("span", { class: "badge", dir: "auto", title: answerText(answer) }, answerText(answer)));
  }

  #repaint(id) {
    const row = this.#rows.get(id);
    row?.node.replaceWith((row.node = this.#row(row.sentence)));
  }

  // Always at the same height, so that the eyes need not hunt for it.
  #centre() {
    const node = this.#node;
    const above = Math.max(0, Math.min(this.body.clientHeight * 0.36, this.body.clientHeight - node.offsetHeight));
    this.body.scrollTop = this.isLong && !this.item.document ? 0 : node.offsetTop - above;
    this.#showIfMore();
  }

  // Turning a phone, or zooming, would leave a sentence out of sight. A reader of a long text keeps their place.
  #resized() {
    const width = this.container.clientWidth;
    this.isLong && width === this.#width ? this.#showIfMore() : this.#centre();
    this.#width = width;
  }

  get #node() {
    return this.#rows.get(this.item.id).node;
  }

  // On a phone, a long text scrolls together with what follows it.
  get #scroller() {
    let part = this.body;
    while (this.isLong && part && getComputedStyle(part).overflowY !== "auto") part = part.parentElement;
    return part ?? document.scrollingElement;
  }

  #turnPage(direction) {
    const scroller = this.#scroller;
    scroller.scrollTop += direction * Math.max(scroller.clientHeight - OVERLAP_PX, scroller.clientHeight / 2);
  }

  #showIfMore() {
    const scroller = this.#scroller;
    const edge = scroller === document.scrollingElement ? innerHeight : scroller.getBoundingClientRect().bottom;
    const goesOn = this.#node.firstChild.getBoundingClientRect().bottom > edge + 2;
    this.scrolls = this.isLong || this.#node.offsetHeight > this.body.clientHeight;
    this.more.toggleAttribute("hidden", !(this.scrolls && goesOn));
  }
}

// Enter and Space keep their meaning after a click.
function keepFocus(event) {
  event.preventDefault();
}

// Blank lines part them. In a text that has none, each line is one.
function paragraphs(text) {
  const blankLine = /\n\s*\n/;
  return text.trim().split(blankLine.test(text.trim()) ? blankLine : "\n");
}

function metadatum([name, value]) {
  const isLink = /^https?:\/\/\S+$/i.test(value);
  const content = isLink ? element("a", { href: value, target: "_blank", rel: "noopener noreferrer", onmousedown: keepFocus }, value) : `${value}`;
  return element("span", { class: "item-metadatum" }, element("bdi", {}, name), " ", element("b", { dir: "auto" }, content));
}

function blocksAround({ position }) {
  return [Math.max(0, position - AROUND), position + AROUND].map((at) => Math.floor(at / BLOCK));
}

function blockNumbers(document, first, last) {
  return document ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : [];
}
