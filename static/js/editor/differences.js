// How far apart two answers to the chosen question are.

import { element } from "../dom.js";
import { button, choice, field, fill, into, number } from "./controls.js";

const SET_DISTANCES = [["masi", "MASI"], ["jaccard", "Jaccard"]];

export function drawDifferences(question, changed) {
  const { spec } = question;
  const { pairs } = spec;
  if (spec.multiple) {
    const chooser = choice({ id: "set-distance" }, SET_DISTANCES, spec.set_distance, into(spec, "set_distance", changed));
    return fill("differences", field("Distance between two sets of labels", chooser, "Both give part credit for overlap; MASI gives less."));
  }
  const labels = question.labels();
  const has = (ref) => labels.some(([one]) => one === ref);
  const redrawing = (edit) => () => {
    edit();
    changed();
    drawDifferences(question, changed);
  };
  const pairRow = (pair, index) =>
    has(pair.a) && has(pair.b) && element(
      "div",
      { class: "pair" },
      choice({ id: `pair-${index}-a`, "aria-label": "One label" }, labels, pair.a, into(pair, "a", changed)),
      choice({ id: `pair-${index}-b`, "aria-label": "Another label" }, labels, pair.b, into(pair, "b", changed)),
      number({ id: `pair-${index}`, min: 0, "aria-label": "Their distance" }, pair.distance, into(pair, "distance", changed)),
      button(null, "Remove", redrawing(() => pairs.splice(index, 1)), { class: "small quiet" }),
    );
  fill(
    "differences",
    element("p", { class: "hint" }, "How much a disagreement weighs in α: 0 is as good as agreeing, and unrelated labels are at 1."),
    element("div", { class: "fields" }, treeRows(question).map(([name, title]) =>
      field(title, number({ id: name, min: 0, placeholder: "Default" }, spec.tree_distances[name], into(spec.tree_distances, name, changed))),
    )),
    pairs.map(pairRow),
    labels.length > 1 && button("add-pair", "Set the distance of two labels", redrawing(() => pairs.push({ a: labels[0][0], b: labels[1][0], distance: 0.5 }))),
  );
}

// The distances that this question's shape makes use of.
function treeRows(question) {
  const hasValence = question.categories().some((node) => node.valence);
  const isNested = question.spec.labels.some((node) => node.labels);
  return [
    hasValence && ["neutral_valence", "One side Neutral"],
    hasValence && ["opposite_valence", "Opposite valence"],
    isNested && ["sibling", "Same group"],
    isNested && hasValence && ["sibling_other_valence", "Same group, other valence"],
  ].filter(Boolean);
}
