// The codebook being edited, in the shape of its YAML file. It outlives a reload.

const VALENCES = ["Positive", "Neutral", "Negative"];
// New nodes get ids that no published version has; the server then gives them real ones.
const FIRST_NEW_ID = 90_000_000;

export class Draft {
  constructor({ codebook, version, used, draftKey }) {
    Object.assign(this, { published: codebook, version, used: new Set(used), draftKey });
    const kept = JSON.parse(localStorage.getItem(draftKey));
    this.reset();
    this.unchanged = this.snapshot();
    if (kept) Object.assign(this, kept);
  }

  reset(spec = this.published) {
    this.spec = structuredClone(spec);
    this.basedOn = this.version;
    const known = new Set(walk(this.published).map(({ node }) => node.id));
    const renumbered = (id) => (known.has(id) ? id : FIRST_NEW_ID + id);
    for (const { node } of walk(this.spec)) {
      node.id = renumbered(node.id);
      if (node.merged_into) node.merged_into = renumbered(node.merged_into);
    }
    // Held by reference, so that a pair follows its labels through a rename.
    const refs = new Map(this.labels().map(([ref, name]) => [name, ref]));
    this.pairs = spec.differences.map(([a, b, distance]) => ({ a: refs.get(a), b: refs.get(b), distance }));
  }

  snapshot() {
    return JSON.stringify({ spec: this.spec, pairs: this.pairs, basedOn: this.basedOn });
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
    const names = new Map(this.labels());
    const differences = this.pairs
      .filter(({ a, b }) => names.has(a) && names.has(b) && !this.spec.multiple)
      .map(({ a, b, distance }) => [names.get(a), names.get(b), distance]);
    return { ...this.spec, differences };
  }

  nodes() {
    return walk(this.spec);
  }

  categories() {
    return this.nodes().map(({ node }) => node).filter((node) => !node.labels);
  }

  // Every label as [reference, name].
  labels() {
    return this.categories()
      .filter((node) => !node.merged_into)
      .flatMap(({ id, name, valence }) =>
        valence ? VALENCES.map((one) => [`${id} ${one}`, `${name} - ${one}`]) : [[`${id}`, name]],
      );
  }

  parentOf(node) {
    return this.nodes().find((entry) => entry.node === node)?.parent ?? this.spec;
  }

  add(parent, fields) {
    const id = Math.max(FIRST_NEW_ID, ...this.nodes().map(({ node }) => node.id)) + 1;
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
    return this.used.has(node.id) || sources.some((one) => this.isUsed(one));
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
