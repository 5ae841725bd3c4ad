// The questions of the item on the desk: which are open, what they start with, and what is decided.

import { element } from "../dom.js";
import { answerIn, answerText } from "../questions/answer-text.js";
import { Form } from "../questions/form.js";
import { Answers, isSame, notes, startingValue } from "./answers.js";

const own = (mapping, name) => (mapping && Object.hasOwn(mapping, name) ? mapping[name] : null);
const isOfPassages = (part) => part.question.kind === "passages";

export class CaseForm {
  #parts = new Map();

  // `question` names the only one to open, and `origin(gold)` gives the node that says how gold came about.
  constructor(container, { codebook, queue, question }, { origin, onChange, onRefused, marking }) {
    // No note keeps a curator from deciding.
    const questions = codebook.questions.map((one) => (one.kind === "text" ? { ...one, required: false } : one));
    Object.assign(this, { plain: codebook.plain, keys: codebook.free_keys, questions, queue, only: question, origin, onChange, onRefused });
    this.form = new Form(container, { ...codebook, questions }, { mayUnlock: true, marking, onChange: () => this.#paint() });
  }

  // `draft` is the answer of a decision that was refused.
  show(shown, draft) {
    const parts = this.questions.map((question) => this.#read(shown, question));
    this.#parts = new Map(parts.map((part) => [part.name, part]));
    const start = parts.map((part) => [part.name, part.gold ?? (part.isOpen && !isOfPassages(part) ? startingValue(part, this.plain) : null)]);
    this.form.set(this.plain ? null : Object.fromEntries(start), { locked: parts.filter((part) => !part.isOpen).map((part) => part.name) });
    for (const part of parts) {
      if (isOfPassages(part)) this.form.controlOf(part.name).compare(part.given, { hasGold: part.gold !== null });
      else if (part.question.kind !== "text") {
        part.answers = new Answers(part, this.keys, this.form.labelsOf(part.name), { lone: this.plain, onPick: (value) => this.#pick(part.name, value) });
        this.form.mark(part.name, part.answers.marks);
      }
      if (!this.plain) this.form.beside(part.name, this.#beside(part));
    }
    if (this.plain) return this.#pick(start[0][0], draft ?? start[0][1]);
    const drafted = parts.filter(({ name }) => own(draft, name) !== null);
    for (const { name } of drafted) this.form.put(name, draft[name]);
    if (drafted.length) this.form.goTo(drafted[0].name);
    this.#paint();
  }

  // What to start from once a decision is undone: settling a text's passages is too much work to do twice.
  passagesIn(gold) {
    return this.plain ? null : Object.fromEntries(this.questions.filter((one) => one.kind === "passages").map(({ name }) => [name, own(gold, name)]));
  }

  // The answers to a lone question, which stand apart from the form.
  get loneAnswers() {
    return this.plain ? this.#all[0].answers.nodes : [];
  }

  // The names of the questions that the curator is here for.
  get openNames() {
    return this.#all.filter((part) => part.isOpen).map((part) => part.name);
  }

  // What a decision names: what is new or was in doubt, or else the gold that is being kept.
  get decided() {
    const filled = this.#all.filter((part) => this.form.get(part.name) !== null);
    const fresh = filled.filter((part) => this.#isNews(part));
    if (fresh.length) return fresh;
    const kept = filled.filter((part) => part.gold !== null && (this.only ? part.name === this.only : part.question.kind !== "text"));
    const unchecked = kept.filter((part) => part.state !== "decided");
    return unchecked.length ? unchecked : kept;
  }

  get body() {
    const values = this.decided.map(({ name }) => [name, this.form.get(name)]);
    return this.plain ? { labels: values[0][1] } : { answers: Object.fromEntries(values) };
  }

  get isComplete() {
    return this.form.value !== null && !this.#undecided && this.decided.length > 0;
  }

  // Whether something is missing, but something else could be decided already.
  get isPartial() {
    return !this.isComplete && this.decided.some((part) => this.#isNews(part));
  }

  get verb() {
    const parts = this.plain ? this.#all : this.decided;
    if (parts.some((part) => part.gold !== null && !this.#keeps(part))) return "Overrule";
    return this.isComplete && parts.every((part) => this.#keeps(part)) ? "Keep" : "Decide";
  }

  // The decision whose gold is kept as it is, if it is all from one.
  get keptDecision() {
    const [first, ...others] = this.decided;
    return this.verb === "Keep" && others.every((part) => part.decision?.id === first.decision?.id) ? first.decision : null;
  }

  // Goes to what is missing, and returns a sentence that says so.
  pointAtMissing() {
    if (this.form.value === null) return this.form.pointAtMissing();
    const part = this.#undecided;
    if (part) this.form.goTo(part.name);
    return part ? `“${part.question.prompt || part.name}” is disputed, so it needs an answer.` : "Answer a question first.";
  }

  // Takes the answer that has this key, for the current question. True if there is one.
  take(key) {
    const taken = Boolean((this.plain ? this.#all[0] : this.#parts.get(this.form.current))?.answers?.take(key));
    if (taken && !this.plain) this.form.moveOn();
    return taken;
  }

  get #all() {
    return [...this.#parts.values()];
  }

  // An optional question can be disputed too.
  get #undecided() {
    return this.#all.find((part) => part.isOpen && part.state === "disputed" && this.form.get(part.name) === null && this.#isAsked(part));
  }

  #read(shown, question) {
    const { name } = question;
    const valueIn = (answer) => (this.plain ? answer : own(answer, name));
    const { state = "open", decision = null, doubted = false } = (this.plain ? shown : own(shown.questions, name)) ?? {};
    const [gold, byModel] = [shown.gold, shown.model_labelled].map(valueIn);
    const given = shown.answers.map((answer) => ({ ...answer, value: valueIn(answerIn(answer)) })).filter(({ value }) => value !== null);
    const doubts = shown.doubts.filter((doubt) => this.plain || doubt.question === name);
    const inDoubt = (doubted || doubts.length > 0) && (this.queue === "consistency" || shown.state !== "disputed");
    const isWanted = gold === null ? question.kind !== "text" && (question.required || given.length > 0) : inDoubt;
    // A question without a state may be waiting for the one that was asked for.
    const isPutAside = Boolean(this.only) && name !== this.only && state !== "open";
    // Once its filter leads to it, it has gold without a curator.
    const agreesByItself = state === "open" && shown.state === "disputed" && given.length > 1 && given.every(({ value }) => isSame(value, given[0].value));
    return { name, question, state, decision, gold, byModel, given, doubts, inDoubt, agreesByItself, isOpen: this.plain || (isWanted && !isPutAside) };
  }

  #isAsked({ name }) {
    return this.form.rows.find((row) => row.name === name).asked;
  }

  #keeps(part) {
    return isSame(this.form.get(part.name), part.gold, { withNotes: true });
  }

  #isNews(part) {
    if (this.#keeps(part)) return part.isOpen && part.inDoubt;
    return !(part.agreesByItself && isSame(this.form.get(part.name), part.given[0].value));
  }

  #beside(part) {
    const value = part.gold ?? part.byModel;
    const badge = value !== null && element("span", { class: `badge ${part.gold === null ? "suggested" : "accent"}`, dir: "auto" }, answerText(value, part.name));
    const origin = part.state !== "open" && element("p", { class: `gold-origin ${part.state}` }, badge, " ", this.origin(part));
    return [origin, part.answers ? element("div", { class: "given" }, part.answers.nodes) : !isOfPassages(part) && notes(part)];
  }

  #pick(name, value) {
    this.form.put(name, value);
    this.form.goTo(name);
    this.#paint();
    const picked = this.form.get(name);
    const gone = Array.isArray(value) && value.find((label) => !picked?.includes(label));
    if (gone) this.onRefused(`“${gone}” cannot be chosen, so it is not picked.`);
  }

  #paint() {
    for (const part of this.#all) part.answers?.paint(this.form.get(part.name));
    this.onChange();
  }
}
