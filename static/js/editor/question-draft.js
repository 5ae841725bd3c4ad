// One question of the draft, with its tree of labels. It keeps nothing but what is in its `spec`.

import { CANNOT_TELL, NONE_APPLIES } from "../questions/answer-text.js";

const VALENCES = ["Positive", "Neutral", "Negative"];
// What is new gets an id that no published version has; the server then gives it a real one.
export const FIRST_NEW_ID = 90_000_000;
const FIRST_LABELS = { nominal: ["Yes", "No"], scale: ["1", "2", "3", "4", "5"], passages: ["Claim", "Source"] };
// The kinds that are not a choice of labels.
export const OTHER_KINDS = ["number", "text", "passages"];

export class QuestionDraft {
  // `used` lists the categories that answers refer to, and is undefined if the question has none.
  constructor(spec, used) {
    Object.assign(this, { spec, hasAnswers: Boolean(used), used: used ?? [] });
  }

  get hasLabels() {
    return (this.spec.kind ?? "labels") === "labels";
  }

  // Whether it has a tree of labels, to choose from or to mark passages with.
  get hasTree() {
    return this.hasLabels || this.spec.kind === "passages";
  }

  // "number", "text", "passages", "multiple", or the scale of its one label.
  get kind() {
    const { spec } = this;
    return !this.hasLabels ? spec.kind : spec.multiple ? "multiple" : spec.scale;
  }

  setKind(kind) {
    const { spec } = this;
    const takesLabels = !OTHER_KINDS.includes(kind);
    spec.kind = takesLabels ? "labels" : kind;
    spec.multiple = kind === "multiple";
    spec.scale = !takesLabels ? "interval" : spec.multiple ? "nominal" : kind;
    spec.allow_none = spec.multiple || kind === "passages" || (Boolean(spec.allow_none) && kind === "nominal");
    if (kind === "text") spec.required = false;
    if (!this.hasTree) return;
    if (kind === "passages") for (const node of this.nodes()) delete node.valence;
    spec.overlap ??= true;
    spec.set_distance ??= "masi";
    spec.tree_distances ??= {};
    const isUntouched = (names) => JSON.stringify(spec.labels) === JSON.stringify(newLabels(names));
    if (!spec.labels || Object.values(FIRST_LABELS).some(isUntouched)) spec.labels = newLabels(FIRST_LABELS[spec.kind] ?? FIRST_LABELS[spec.scale] ?? FIRST_LABELS.scale);
  }

  // Differences and conditions name labels. Held by reference, they follow them through a rename.
  takeReferences(questions) {
    const { spec } = this;
    const referencesIn = (choices) => new Map(choices.map(([ref, name]) => [name, ref]));
    const own = referencesIn(this.labels());
    spec.pairs = (spec.differences ?? []).map(([a, b, distance]) => ({ a: own.get(a), b: own.get(b), distance }));
    spec.conditions = Object.entries(spec.ask_if ?? {}).map(([name, labels]) => {
      const earlier = questions.find((one) => one.spec.name === name);
      const known = referencesIn(earlier.outcomes());
      return { question: earlier.spec.id, refs: labels.map((label) => known.get(label) ?? `=${label}`) };
    });
    delete spec.differences;
    delete spec.ask_if;
  }

  toSend(questions) {
    const { pairs, conditions, labels, multiple, allow_none, scale, set_distance, tree_distances, min, max, overlap, ...sent } = this.spec;
    sent.ask_if = Object.fromEntries(conditions.map(({ question, refs }) => {
      const earlier = questions.find((one) => one.spec.id === question);
      return [earlier.spec.name, earlier.outcomes(refs).filter(([ref]) => refs.includes(ref)).map(([, name]) => name)];
    }));
    if (this.kind === "passages") return { ...sent, labels, allow_none, overlap };
    if (!this.hasLabels) return this.kind === "number" ? { ...sent, scale, min, max } : sent;
    const names = new Map(this.labels());
    const differences = pairs
      .filter(({ a, b }) => names.has(a) && names.has(b) && !multiple)
      .map(({ a, b, distance }) => [names.get(a), names.get(b), distance]);
    return { ...sent, labels, multiple, allow_none, scale, set_distance, tree_distances, differences };
  }

  nodes() {
    return walk(this.spec).map(({ node }) => node);
  }

  categories() {
    return this.nodes().filter((node) => !node.labels);
  }

  // Every label as [reference, name].
  labels() {
    return this.categories()
      .filter((node) => !node.merged_into)
      .flatMap((node) => (node.valence ? withValences(node) : [[`${node.id}`, node.name]]));
  }

  // All that a condition can ask of its answer, as [reference, name]: groups, categories and labels.
  // Of those in `chosen`, it adds what a file gave by name, and valences that were taken away since.
  outcomes(chosen = []) {
    const { allow_none, cannot_tell } = this.spec;
    const categories = new Set(this.categories().map((node) => node.name));
    const ofNode = (node) => [
      [`${node.id}`, node.labels && categories.has(node.name) ? `${node.name} (all)` : node.name],
      ...withValences(node).filter(([ref]) => !node.labels && (node.valence || chosen.includes(ref))),
    ];
    const others = [allow_none && NONE_APPLIES, cannot_tell && CANNOT_TELL].filter(Boolean);
    return [
      ...this.nodes().flatMap(ofNode),
      ...others.map((name) => [name, name]),
      ...chosen.filter((ref) => ref.startsWith("=")).map((ref) => [ref, ref.slice(1)]),
    ];
  }

  parentOf(node) {
    return walk(this.spec).find((entry) => entry.node === node)?.parent ?? this.spec;
  }

  add(parent, fields) {
    const id = Math.max(FIRST_NEW_ID, ...this.nodes().map((node) => node.id)) + 1;
    parent.labels.push({ id, name: "", ...fields });
    return parent.labels.at(-1);
  }

  shift(node, step) {
    const siblings = this.parentOf(node).labels;
    const from = siblings.indexOf(node);
    if (siblings[from + step]) siblings.splice(from + step, 0, ...siblings.splice(from, 1));
  }

  move(node, parent) {
    const old = this.parentOf(node);
    parent.labels.push(node);
    this.takeOut(node, old);
  }

  // Whether answers refer to it, directly or through a merge.
  isUsed(node) {
    const sources = node.labels ?? this.categories().filter((one) => one.merged_into === node.id);
    return this.used.includes(node.id) || sources.some((one) => this.isUsed(one));
  }

  remove(node) {
    if (node.labels) for (const child of [...node.labels]) this.remove(child);
    else if (this.isUsed(node)) node.retired = true;
    else {
      for (const one of this.categories()) if (one.merged_into === node.id) delete one.merged_into;
      this.takeOut(node, this.parentOf(node));
    }
  }

  // A group goes with its last label.
  takeOut(node, parent) {
    parent.labels.splice(parent.labels.indexOf(node), 1);
    if (!parent.labels.length && parent !== this.spec) this.takeOut(parent, this.parentOf(parent));
  }
}

export function walk(parent) {
  return (parent.labels ?? []).flatMap((node) => [{ node, parent }, ...walk(node)]);
}

function withValences({ id, name }) {
  return VALENCES.map((one) => [`${id} ${one}`, `${name} - ${one}`]);
}

function newLabels(names) {
  return names.map((name, index) => ({ id: FIRST_NEW_ID + index + 1, name }));
}
