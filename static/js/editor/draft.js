// The codebook being edited, as a list of questions in the shape of its YAML file. It outlives a reload.

import { FIRST_NEW_ID, QuestionDraft, walk } from "./question-draft.js";

export const LONE_NAME = "label";

export class Draft {
  constructor({ codebook, version, used, draftKey, maxQuestions }) {
    Object.assign(this, { published: withQuestions(codebook), version, used, draftKey, maxQuestions });
    this.reset();
    this.unchanged = this.snapshot();
    const kept = JSON.parse(localStorage.getItem(draftKey));
    if (!kept) return;
    this.spec = withQuestions({ ...kept.spec, ...(kept.pairs && { pairs: kept.pairs, conditions: [] }) });
    this.basedOn = kept.basedOn;
  }

  reset(codebook = this.published) {
    this.spec = structuredClone(withQuestions(codebook));
    this.basedOn = this.version;
    for (const spec of this.spec.questions) {
      const published = this.published.questions.find(({ id }) => id === spec.id);
      const known = new Set(walk(published ?? {}).map(({ node }) => node.id));
      const renumbered = (id) => (known.has(id) ? id : FIRST_NEW_ID + id);
      for (const { node } of walk(spec)) {
        node.id = renumbered(node.id);
        if (node.merged_into) node.merged_into = renumbered(node.merged_into);
      }
      if (!published) spec.id += FIRST_NEW_ID;
      this.edit(spec).takeReferences(this.questions);
    }
  }

  get questions() {
    return this.spec.questions.map((spec) => this.edit(spec));
  }

  edit(spec) {
    return new QuestionDraft(spec, this.used[spec.id]);
  }

  // One question with labels and no name of its own: the editor then asks for none.
  get isPlain() {
    const [first, ...others] = this.questions;
    return !others.length && first.hasLabels && first.spec.name === LONE_NAME;
  }

  snapshot() {
    return JSON.stringify({ spec: this.spec, basedOn: this.basedOn });
  }

  get isChanged() {
    return this.snapshot() !== this.unchanged;
  }

  keep() {
    if (this.isChanged) localStorage.setItem(this.draftKey, this.snapshot());
    else this.forget();
  }

  forget() {
    localStorage.removeItem(this.draftKey);
  }

  toSend() {
    const { questions } = this;
    if (!this.isPlain) return { ...this.spec, questions: questions.map((one) => one.toSend(questions)) };
    const { id, name, kind, former_names, required, retired, ask_if, ...own } = questions[0].toSend(questions);
    return { name: this.spec.name, guidelines: this.spec.guidelines, ...own };
  }

  // The first question or label that has no name yet.
  get unnamed() {
    for (const question of this.questions) {
      if (!question.spec.name.trim()) return { spec: question.spec };
      const node = question.hasTree && question.nodes().find((one) => !one.name.trim());
      if (node) return { spec: question.spec, node };
    }
    return null;
  }

  // Adds a yes/no question after this one, or a copy of it.
  add(after, { asCopy = false } = {}) {
    const { questions } = this.spec;
    const id = Math.max(FIRST_NEW_ID, ...questions.map((one) => one.id)) + 1;
    const spec = { ...structuredClone(asCopy ? after : { conditions: [], pairs: [] }), id, name: "", former_names: [], retired: false };
    if (!asCopy) this.edit(spec).setKind("nominal");
    questions.splice(questions.indexOf(after) + 1, 0, spec);
    return spec;
  }

  // The questions in use that are asked only after some answer to this one.
  dependants(spec) {
    return this.spec.questions.filter((one) => !one.retired && one.conditions.some(({ question }) => question === spec.id));
  }

  // Conditions point backwards, so a question never passes one that it depends on.
  canShift(spec, step) {
    const other = this.spec.questions[this.spec.questions.indexOf(spec) + step];
    return Boolean(other) && !this.dependants(spec).includes(other) && !this.dependants(other).includes(spec);
  }

  shift(spec, step) {
    const { questions } = this.spec;
    const from = questions.indexOf(spec);
    questions.splice(from + step, 0, ...questions.splice(from, 1));
  }

  remove(spec) {
    const { questions } = this.spec;
    questions.splice(questions.indexOf(spec), 1);
    for (const one of questions) one.conditions = one.conditions.filter(({ question }) => question !== spec.id);
  }
}

// A codebook of one question has that question's settings at its top.
function withQuestions(codebook) {
  const { name, guidelines, questions, ...lone } = codebook;
  return { name, guidelines, questions: questions ?? [{ id: 1, name: LONE_NAME, ...lone }] };
}
