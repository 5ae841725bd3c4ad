// The list of questions, and the form for the chosen one.

import { element } from "../dom.js";
import { drawConditions } from "./conditions.js";
import { button, choice, field, fill, into, listEntry, number, text, tick } from "./controls.js";
import { LONE_NAME } from "./draft.js";
import { FIRST_NEW_ID, OTHER_KINDS } from "./question-draft.js";

const KINDS = [
  ["nominal", "One label"],
  ["multiple", "Any number of labels"],
  ["ordinal", "One point on an ordinal scale, lowest first"],
  ["interval", "One point on an interval scale"],
  ["ratio", "One point on a ratio scale"],
  ["number", "A number"],
  ["text", "Free text"],
  ["passages", "Marked passages"],
];
const NUMBER_SCALES = [["interval", "Interval"], ["ratio", "Ratio"], ["ordinal", "Ordinal"], ["nominal", "Nominal"]];

export class Questions {
  // `changed` follows each edit, and `redraw` one that alters what the rest of the page shows.
  constructor(draft, changed, redraw) {
    Object.assign(this, { draft, changed, redraw });
  }

  get current() {
    const { questions } = this.draft.spec;
    if (!questions.includes(this.chosen)) this.chosen = questions.find((one) => !one.retired) ?? questions[0];
    return this.draft.edit(this.chosen);
  }

  draw() {
    const { current, draft } = this;
    document.getElementById("question-card").classList.toggle("lone", draft.isPlain);
    document.getElementById("questions-title").textContent = draft.isPlain ? "Question" : "Questions";
    document.getElementById("add-question").disabled = this.isFull;
    this.drawList();
    fill("question", draft.isPlain ? this.loneForm(current) : this.form(current));
    if (!draft.isPlain) drawConditions(draft, current.spec, this.redraw);
  }

  get isFull() {
    return this.draft.spec.questions.length >= this.draft.maxQuestions;
  }

  drawList() {
    const entry = (spec) => {
      const status = spec.retired ? "retired" : spec.conditions.length > 0 && "if";
      return element("li", {}, listEntry(`question-${spec.id}`, spec.name, status, spec === this.chosen, () => this.choose(spec)));
    };
    fill("question-list", element("ul", {}, this.draft.spec.questions.map(entry)));
  }

  choose(spec) {
    this.chosen = spec;
    this.redraw();
  }

  add(options) {
    this.choose(this.draft.add(this.current.spec, options));
    document.getElementById(`question-${this.chosen.id}`).scrollIntoView({ block: "nearest" });
    document.getElementById("question-name").focus();
  }

  change(edit) {
    return (value) => {
      edit(value);
      this.redraw();
    };
  }

  loneForm(question) {
    const help = question.spec.help && this.helpField(question.spec);
    return [element("div", { class: "fields" }, this.kindField(question), this.promptField(question.spec)), help, this.ticks(question)];
  }

  form(question) {
    const { spec } = question;
    const rename = (name) => {
      spec.name = name;
      this.drawList();
      this.changed();
    };
    const advice = spec.name === LONE_NAME ? "Give it a name of its own. Its answers follow." : "It heads its column in tables.";
    const name = text("input", { id: "question-name", maxlength: 64, autocomplete: "off" }, spec.name, rename);
    return [
      element("div", { class: "fields" }, field("Name of the question", name, advice), this.kindField(question)),
      this.promptField(spec),
      this.helpField(spec),
      question.kind === "number" && this.rangeFields(spec),
      this.ticks(question),
      element("div", { class: "stack tight", id: "conditions" }),
      this.actions(question),
    ];
  }

  promptField(spec) {
    return field("Prompt", text("input", { id: "question-prompt", placeholder: "What annotators are asked" }, spec.prompt, into(spec, "prompt", this.changed)));
  }

  helpField(spec) {
    return field("Help", text("textarea", { id: "question-help", rows: 2 }, spec.help, into(spec, "help", this.changed)));
  }

  // Answers, and the conditions of later questions, hold a question to labels, a number, text or passages.
  kindField(question) {
    const isHeld = question.hasAnswers || this.draft.dependants(question.spec).length > 0;
    const family = (kind) => (OTHER_KINDS.includes(kind) ? kind : "labels");
    const kinds = KINDS.filter(([kind]) => !isHeld || family(kind) === family(question.kind));
    return field("An answer is", choice({ id: "kind" }, kinds, question.kind, this.change((kind) => question.setKind(kind))));
  }

  rangeFields(spec) {
    return element(
      "div",
      { class: "fields" },
      field("Least", number({ id: "question-min" }, spec.min, into(spec, "min", this.changed))),
      field("Most", number({ id: "question-max" }, spec.max, into(spec, "max", this.changed))),
      field("Scale for α", choice({ id: "question-scale" }, NUMBER_SCALES, spec.scale, into(spec, "scale", this.changed))),
    );
  }

  ticks({ spec, hasLabels }) {
    return element(
      "div",
      { class: "row ticks" },
      hasLabels && spec.scale === "nominal" && tick("allow-none", "“None applies” is an answer too", spec.allow_none, into(spec, "allow_none", this.changed)),
      spec.kind === "passages" && [
        tick("overlap", "Passages may overlap", spec.overlap, into(spec, "overlap", this.changed)),
        tick("allow-none", "“Nothing to mark” is an answer too", spec.allow_none, into(spec, "allow_none", this.changed)),
      ],
      tick("cannot-tell", "“Cannot tell” is an answer too", spec.cannot_tell, into(spec, "cannot_tell", this.changed)),
      !this.draft.isPlain && tick("optional", "Optional", spec.required === false, into(spec, "required", this.changed, (isTicked) => !isTicked)),
    );
  }

  actions({ spec, hasAnswers }) {
    const { draft } = this;
    const dependants = draft.dependants(spec).map((one) => one.name);
    const isNeeded = dependants.length > 0 || !draft.spec.questions.some((one) => one !== spec && !one.retired);
    const shift = (id, title, step) => button(id, title, this.change(() => draft.shift(spec, step)), { disabled: !draft.canShift(spec, step) });
    const leaving = { class: "small danger", disabled: isNeeded };
    return element(
      "div",
      { class: "stack tight" },
      spec.retired && element("p", { class: "note" }, "It is retired: its answers are kept, but nobody is asked it."),
      element(
        "div",
        { class: "row" },
        shift("question-up", "Ask earlier", -1),
        shift("question-down", "Ask later", 1),
        button("question-copy", "Copy", () => this.add({ asCopy: true }), { disabled: this.isFull }),
        spec.retired
          ? button("question-retire", "Ask it again", this.change(() => (spec.retired = undefined)))
          : spec.id < FIRST_NEW_ID && button("question-retire", "Retire the question", this.change(() => (spec.retired = true)), leaving),
        !hasAnswers && button("question-remove", "Remove the question", this.change(() => draft.remove(spec)), leaving),
      ),
      dependants.length > 0 && element("p", { class: "hint" }, `It has to stay, and come first, while these depend on it: ${dependants.slice(0, 5).join(", ")}${dependants.length > 5 ? ` and ${dependants.length - 5} more` : ""}.`),
    );
  }
}
