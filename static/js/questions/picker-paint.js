// Brings the picker's buttons into line with what is picked, open, suggested and marked.

import { NONE_APPLIES } from "./answer-text.js";

export function paintPicker(picker, nodes, state) {
  const sent = picker.suggestion;
  const suggested = new Set(sent?.partial?.labels ?? sent?.labels);
  // A suggestion that backed off to a group lights the group, and not each label in it.
  const scope = sent?.partial && smallestWith(picker.root, sent.partial.labels);
  const trail = new Set();
  for (let node = state.open; node; node = node.parent) trail.add(node);
  for (const node of nodes) {
    const among = (names) => node.labels.filter((name) => names.has(name));
    const picked = among(state.picked);
    const offered = scope && scope !== node && scope !== picker.root ? [] : among(suggested);
    const live = node.parent === state.open && node.key.startsWith(state.typed);
    const dim = !trail.has(node) && (state.narrowed ? !among(state.narrowed).length : !trail.has(node.parent) && state.open !== picker.root);
    if (node.children) {
      paint(node.button, { live, dim, open: trail.has(node), offered: offered.length > 0, scope: node === scope }, "aria-expanded", trail.has(node), picked.join(", "));
      continue;
    }
    const valence = (name) => (node.labels.length > 1 ? picker.question.valences[node.labels.indexOf(name)] : "");
    const shown = picked.length ? picked : offered.length === 1 ? offered : [];
    const marks = node.labels.filter((name) => Object.hasOwn(state.marks, name)).map((name) => `${valence(name)} ${state.marks[name]}`.trim());
    const note = (marks.length ? marks : shown.map(valence)).filter(Boolean).join(" · ");
    paint(node.button, { live, dim, open: trail.has(node), offered: offered.length > 0, marked: marks.length > 0 }, "aria-pressed", picked.length > 0, note);
  }
  picker.valenceButtons.forEach((button, index) => {
    const label = state.category?.labels[index];
    button.disabled = !state.category;
    paint(button, { live: !state.open.children, offered: suggested.has(label) }, "aria-pressed", state.picked.has(label));
  });
  for (const [name, button] of picker.specialButtons) {
    const offered = name === NONE_APPLIES && Boolean(sent) && !suggested.size;
    paint(button, { live: true, offered, marked: name in state.marks }, "aria-pressed", state.special === name, state.marks[name]);
  }
}

// The deepest node that has all of these labels.
export function smallestWith(node, labels) {
  const child = node.children?.find((one) => labels.every((name) => one.labels.includes(name)));
  return child ? smallestWith(child, labels) : node;
}

function paint(button, classes, attribute, state, note = "") {
  for (const [name, on] of Object.entries(classes)) button.classList.toggle(name, on);
  button.ariaDescription = classes.offered ? "suggested" : null;
  if (button.getAttribute(attribute) !== `${state}`) button.setAttribute(attribute, state);
  if (button.lastChild.textContent !== note) button.lastChild.textContent = note;
}
