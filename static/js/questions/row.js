// One question on the form: its prompt, its control, and the line that stands in for that when it is closed.

import { element } from "../dom.js";
import { answerText } from "./answer-text.js";
import { NumberField, TextField } from "./fields.js";
import { Picker } from "./picker.js";

const CONTROLS = { labels: Picker, number: NumberField, text: TextField };
const MIN_GRID_ROWS = 3;
const MAX_GRID_LABELS = 7;
// Of all labels of a row together, so that the prompt still has room.
const MAX_GRID_LETTERS = 48;

// The questions that are in a run of single choices among the same few labels.
export function gridQuestions(questions) {
  const runs = [];
  let before = null;
  for (const question of questions) {
    const columns = gridColumns(question);
    if (columns && columns === before) runs.at(-1).push(question);
    else runs.push([question]);
    before = columns;
  }
  return new Set(runs.filter((run) => run.length >= MIN_GRID_ROWS).flat());
}

function gridColumns({ kind, multiple, nodes, valences }) {
  const names = nodes.map((node) => node.name);
  const flat = kind === "labels" && !multiple && !valences.length && nodes.every((node) => !node.children);
  return flat && names.length <= MAX_GRID_LABELS && names.join("").length <= MAX_GRID_LETTERS && JSON.stringify(names);
}

export class Row {
  // Whether the answers above lead to it.
  asked = true;
  // Whether the user may leave it empty without being taken to it by Enter.
  passed = false;
  // Whether it was found missing, and still is.
  pointedAt = false;
  // While it is locked: its value, and whether it was asked, when the form was set.
  lock = null;

  constructor(question, { lone, inGrid, marking, ...options }) {
    Object.assign(this, { question, name: question.name, title: question.prompt || question.name, inGrid });
    this.body = element("div", { class: "question-control" });
    const parts = [this.body, question, { ...options, compact: !lone }];
    this.control = question.kind === "passages" ? marking.makeField(...parts) : new CONTROLS[question.kind](...parts);
    this.picker = question.kind === "labels" ? this.control : null;
    this.summary = element("span", { class: "question-summary", dir: "auto" });
    this.beside = element("div", { class: "question-beside" });
    const rule = [question.multiple && "all that apply", !question.required && "optional"].filter(Boolean).join(", ");
    const head = (!lone || question.prompt || question.help) && element("div", { class: "question-head" },
      element("p", { class: "question-prompt", dir: "auto" }, lone ? question.prompt : this.title, !lone && rule && element("small", {}, ` ${rule}`)),
      question.help && !inGrid && element("p", { class: "question-help", dir: "auto" }, question.help));
    this.element = element("div", { class: `question${inGrid ? " in-grid" : ""}`, role: !lone && "group", "aria-label": !lone && this.title, "data-question": this.name },
      head, this.summary, this.beside, this.body);
  }

  // A locked value counts even if its label can no longer be chosen.
  get value() {
    return this.lock && !this.lock.touched ? this.lock.value : this.control.value;
  }

  get isChanged() {
    const sorted = (value) => JSON.stringify(Array.isArray(value) ? [...value].sort() : value);
    return sorted(this.value) !== sorted(this.lock.value);
  }

  // Whether it is required and empty, or holds half an answer.
  get isMissing() {
    return this.value === null && (this.question.required || !this.control.isBlank);
  }

  paint({ open, current }) {
    this.pointedAt &&= this.asked && this.isMissing;
    const { classList } = this.element;
    classList.toggle("current", current);
    classList.toggle("closed", !open);
    classList.toggle("not-asked", !this.asked);
    classList.toggle("missing", this.pointedAt);
    this.body.hidden = !open;
    const summary = open ? "" : !this.asked ? `only if ${this.question.condition}` : this.value === null ? "No answer" : answerText(this.value, this.name);
    if (this.summary.textContent !== summary) this.summary.textContent = summary;
  }
}
