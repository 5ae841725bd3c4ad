// The earlier answers on which the chosen question is asked.

import { element } from "../dom.js";
import { button, choice, fill, tick } from "./controls.js";

export function drawConditions(draft, spec, redraw) {
  const { conditions } = spec;
  const before = draft.questions.slice(0, draft.spec.questions.indexOf(spec));
  const free = before.filter((one) => one.hasLabels && !one.spec.retired && !conditions.some(({ question }) => question === one.spec.id));
  const change = (edit) => (value) => {
    edit(value);
    redraw();
  };
  const on = (earlier) => ({ question: earlier.spec.id, refs: earlier.outcomes().slice(0, 1).map(([ref]) => ref) });

  const row = (condition, index) => {
    const earlier = draft.questions.find((one) => one.spec.id === condition.question);
    const options = [earlier, ...free].map((one) => [one, one.spec.name]);
    const toggle = (ref) => change((isTicked) => (condition.refs = isTicked ? [...condition.refs, ref] : condition.refs.filter((one) => one !== ref)));
    return element(
      "div",
      { class: "condition" },
      element(
        "div",
        { class: "row" },
        element("label", { for: `condition-${index}` }, index ? "And only if" : "Ask it only if"),
        choice({ id: `condition-${index}` }, options, earlier, change((other) => (conditions[index] = on(other)))),
        "is any of",
        button(null, "Remove the condition", change(() => conditions.splice(index, 1)), { class: "small quiet" }),
      ),
      element(
        "div",
        { class: "row ticks", role: "group", "aria-label": `Answers to ${earlier.spec.name}` },
        earlier.outcomes(condition.refs).map(([ref, name], place) => tick(`condition-${index}-${place}`, element("bdi", {}, name), condition.refs.includes(ref), toggle(ref))),
      ),
    );
  };
  fill("conditions", conditions.map(row), free.length > 0 && button("add-condition", "Add a condition", change(() => conditions.push(on(free[0])))));
}
