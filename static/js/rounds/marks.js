// Draws everyone's passages under the text of a meeting. Those that someone lacks are dashed, and say whose they are.

import { pageData } from "../dom.js";
import { placeOf } from "../passages/edits.js";
import { MarkedText, toneOf } from "../passages/marked-text.js";
import { ItemText } from "../passages/text.js";

const { item, questions } = pageData("marking");
const text = new ItemText(item.text);

function marksOf({ answers, labels }) {
  const byPlace = new Map();
  for (const { value, names } of answers) {
    for (const passage of value.filter((one) => one.label)) {
      const place = placeOf(passage);
      byPlace.set(place, { ...text.fromServer(passage), names: [...(byPlace.get(place)?.names ?? []), ...names] });
    }
  }
  const everyone = answers.flatMap((one) => one.names).length;
  return [...byPlace.values()].map(({ start, end, label, names }) => {
    const isShared = names.length === everyone;
    return { start, end, isShared, look: `${toneOf(labels.indexOf(label))} ${isShared ? "" : "offered"}`, tag: isShared ? `✓ ${label}` : `${label} · ${names.join(", ")}` };
  });
}

const marks = questions.flatMap(marksOf).sort((a, b) => a.start - b.start);
const view = new MarkedText();
document.getElementById("discussed").replaceWith(view.element);
view.show(item);
view.draw(marks, null);
const first = marks.find((mark) => !mark.isShared);
if (first) view.reveal(first);
