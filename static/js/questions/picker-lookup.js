// The picker's two ways of looking a label up: by a few letters, and in the definitions.

import { showDialog } from "../dialog.js";
import { element } from "../dom.js";
import { isComposing } from "../keyboard.js";

const MAX_RESULTS = 8;
let searches = 0;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Lower is better: the start of the name, the start of words, anywhere in it, or in its group's.
function rank(name, group, words) {
  const parts = name.split(/[^\p{L}\p{N}]+/u);
  if (name === words.join(" ")) return 0;
  if (name.startsWith(words.join(" "))) return 1;
  if (words.every((word) => parts.some((part) => part.startsWith(word)))) return 2;
  if (words.every((word) => name.includes(word))) return 3;
  return words.every((word) => `${group} ${name}`.includes(word)) ? 4 : null;
}

export class LabelSearch {
  #results = [];
  #at = 0;

  constructor(categories, typeToSearch, choose) {
    const entry = (node, label) => ({ node, label, name: plain(label ?? node.name), group: plain(node.parent.name ?? "") });
    // "cyb" finds the category and leaves the valence to its key; "cyb neg" finds the label.
    this.pools = [categories.map((node) => entry(node)), categories.flatMap((node) => node.labels.map((label) => entry(node, label)))];
    this.choose = choose;
    this.list = element("ul", { id: `label-results-${++searches}`, role: "listbox", "aria-label": "Labels found", hidden: true, onmousedown: (event) => event.preventDefault() });
    this.input = element("input", {
      type: "text", role: "combobox", autocomplete: "off", autocapitalize: "off", spellcheck: "false",
      placeholder: typeToSearch ? "Type to search" : "Search", "aria-label": "Search the labels",
      "aria-controls": this.list.id, "aria-expanded": "false", "aria-autocomplete": "list",
      oninput: () => this.#find(), onblur: () => this.close(), onkeydown: (event) => this.#press(event),
    });
    this.element = element("div", { class: "picker-search" }, this.input, element("kbd", {}, "/"), this.list);
  }

  hasWordStartingWith(letter) {
    return this.pools[0].some(({ name }) => [0, 1, 2].includes(rank(name, "", [plain(letter)])));
  }

  open(text) {
    this.input.value = text;
    this.input.focus();
    this.#find();
  }

  close() {
    if (!this.input.value && document.activeElement !== this.input) return;
    this.input.value = "";
    this.#find();
    this.input.blur();
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: this.#results.length - 1 }[event.key];
    if (isComposing(event)) return;
    if (step !== undefined) this.#highlight((this.#at + step) % this.#results.length || 0);
    else if (event.key === "Enter") this.#take(this.#results[this.#at]);
    else if (event.key === "Escape" || (event.key === "Backspace" && this.input.value.length <= 1)) this.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #take(result) {
    if (!result) return;
    this.close();
    this.choose(result.node, result.label);
  }

  #find() {
    const words = plain(this.input.value).split(/\s+/).filter(Boolean);
    const matches = (pool) => pool.map((one) => ({ ...one, rank: rank(one.name, one.group, words) })).filter((one) => one.rank !== null);
    const found = words.length ? (this.pools.map(matches).find((list) => list.length) ?? []) : [];
    this.#results = found.sort((a, b) => a.rank - b.rank).slice(0, MAX_RESULTS);
    const options = this.#results.map((result, index) =>
      element("li", { id: `${this.list.id}-${index}`, role: "option", dir: "auto", onclick: () => this.#take(result) },
        result.label ?? result.node.name, element("small", {}, result.node.parent.name)));
    this.list.replaceChildren(...(options.length ? options : [element("li", { role: "option", "aria-disabled": "true" }, "No label matches")]));
    this.list.hidden = !words.length;
    this.input.setAttribute("aria-expanded", words.length > 0);
    this.#highlight(0);
  }

  #highlight(at) {
    this.#at = at;
    this.#results.forEach((_, index) => this.list.children[index].setAttribute("aria-selected", index === at));
    if (this.#results.length) this.input.setAttribute("aria-activedescendant", `${this.list.id}-${at}`);
    else this.input.removeAttribute("aria-activedescendant");
  }
}

export function showDefinitions({ prompt, help }, nodes, focused) {
  const entries = nodes.map((node) =>
    element("section", { class: `definition${node.children ? " of-group" : ""}`, "aria-current": node === focused && "true", dir: "auto" },
      element("h3", {}, element("kbd", {}, node.key), ` ${node.name}`),
      node.definition && element("p", {}, node.definition),
      node.examples.map((text) => element("p", { class: "item-text" }, `“${text}”`))));
  const asked = [prompt && element("h3", { dir: "auto" }, prompt), help && element("p", { class: "question-help", dir: "auto" }, help)];
  showDialog("Definitions", [...asked, ...entries], { closeKey: "." });
  entries[nodes.indexOf(focused)]?.scrollIntoView({ block: "center" });
}
