// What an answer may be, and how far apart two answers are.

import { element } from "../dom.js";
import { button, choice, field, fill, number, text, tick } from "./controls.js";

const KINDS = [
  ["nominal", "One label"],
  ["multiple", "Any number of labels"],
  ["ordinal", "One point on an ordinal scale, lowest first"],
  ["interval", "One point on an interval scale"],
  ["ratio", "One point on a ratio scale"],
];
const SET_DISTANCES = [["masi", "MASI"], ["jaccard", "Jaccard"]];

export function drawAnswers({ spec }, changed, redraw) {
  const setKind = (kind) => {
    spec.multiple = kind === "multiple";
    spec.scale = spec.multiple ? "nominal" : kind;
    spec.allow_none = spec.multiple || (spec.allow_none && kind === "nominal");
    redraw();
  };
  fill(
    "answers",
    field("An answer is", choice({ id: "kind" }, KINDS, spec.multiple ? "multiple" : spec.scale, setKind)),
    spec.scale === "nominal" && tick("allow-none", "“None applies” is an answer too", spec.allow_none, into(spec, "allow_none", changed)),
    field("Name of the codebook", text("input", { id: "codebook-name", maxlength: 200 }, spec.name, into(spec, "name", changed))),
  );
}

export function drawDifferences(draft, changed) {
  const { spec, pairs } = draft;
  if (spec.multiple) {
    const chooser = choice({ id: "set-distance" }, SET_DISTANCES, spec.set_distance, into(spec, "set_distance", changed));
    return fill("differences", field("Distance between two sets of labels", chooser, "Both give part credit for overlap; MASI gives less."));
  }
  const labels = draft.labels();
  const has = (ref) => labels.some(([one]) => one === ref);
  const redrawing = (edit) => () => {
    edit();
    changed();
    drawDifferences(draft, changed);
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
    element("div", { class: "fields" }, treeRows(draft).map(([name, title]) =>
      field(title, number({ id: name, min: 0 }, spec.tree_distances[name], into(spec.tree_distances, name, changed))),
    )),
    pairs.map(pairRow),
    labels.length > 1 && button("add-pair", "Set the distance of two labels", redrawing(() => pairs.push({ a: labels[0][0], b: labels[1][0], distance: 0.5 }))),
  );
}

// The distances that this codebook's shape makes use of.
function treeRows(draft) {
  const hasValence = draft.categories().some((node) => node.valence);
  const isNested = draft.spec.labels.some((node) => node.labels);
  return [
    hasValence && ["neutral_valence", "One side Neutral"],
    hasValence && ["opposite_valence", "Opposite valence"],
    isNested && ["sibling", "Same group"],
    isNested && hasValence && ["sibling_other_valence", "Same group, other valence"],
  ].filter(Boolean);
}

function into(object, name, changed) {
  return (value) => {
    object[name] = value;
    changed();
  };
}
