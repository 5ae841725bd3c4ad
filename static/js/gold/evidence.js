// What stands beside the answers: the item's gold, the doubts about it, and precedents.

import { element } from "../dom.js";
import { withTarget } from "../item-view.js";
import { answerText } from "../questions/answer-text.js";

export function evidence({ titles, pages, codebook: { plain } }) {
  const badge = (labels, tone = "accent", name = null) => element("span", { class: `badge ${tone}`, dir: "auto" }, answerText(labels, name));
  const text = (item) => element("a", { class: "item-text item-link", href: `${pages}items/${item.id}/`, dir: "auto", target: "_blank" }, withTarget(item.text, item.target));

  // How an item came by its gold, and why.
  function origin({ state, decision }) {
    const how = decision?.method ? `In bulk (${titles[decision.method]})` : [titles[state], decision?.curator].filter(Boolean).join(" by ");
    return element("span", { class: "small" }, element("bdi", { class: "muted" }, how),
      decision?.reason && element("b", {}, ` · ${titles[decision.reason]}`), decision?.note && [" · ", element("bdi", {}, decision.note)]);
  }

  function status(shown) {
    const { request } = shown;
    const asked = request && element("p", { class: "note warning" }, element("bdi", {}, request.curator ?? "A curator"),
      " asked for one more answer, which has not come yet.", request.note && [" ", element("bdi", {}, request.note)]);
    return [asked, !(asked && shown.state === "open") && goldOf(shown)];
  }

  // Why the item on show may no longer be this curator's to decide. Empty if it still is.
  function news({ held_by: holder, outdated, overtakenBy }) {
    if (overtakenBy) return `${overtakenBy.curator ?? "A curator"} has dealt with this item since it came up here: ${titles[overtakenBy.outcome].toLowerCase()}.`;
    if (outdated) return "This item has changed since it came up here.";
    return holder ? `${holder} has this item before them now. If you both decide it, the second is stopped.` : "";
  }

  function goldOf(shown) {
    if (shown.state === "disputed") return !plain && element("p", {}, "Disputed: ", element("b", { dir: "auto" }, shown.disputed.join(", ")));
    if (shown.state === "open") return element("p", { class: "note" }, "It is still collecting answers.");
    return element("p", {}, plain && shown.gold && ["Gold ", badge(shown.gold), " "], plain && shown.model_labelled && [badge(shown.model_labelled, "suggested"), " "], origin(shown), shown.example && " · a guideline example");
  }

  function doubts(shown) {
    const rated = plain ? [[null, shown]] : Object.entries(shown.questions);
    const late = rated.filter(([, one]) => one.doubted).map(([question]) => ({ question, title: "A later answer differs from the gold" }));
    return [...late, ...shown.doubts].map(({ question, title, note, annotator, labels = null, other }) => element("div", { class: "note warning" },
      question && [element("bdi", {}, question), ": "], element("b", {}, title), annotator && [" (", element("bdi", {}, annotator), ")"], ". ", note && element("bdi", {}, note), " ",
      labels !== null && badge(labels, "suggested", question), other && [text(other.item), badge(other.gold), " ", origin(other)]));
  }

  // A precedent's gold for the questions with these names, or for all if there are none.
  function goldFor(one, names) {
    if (plain) return [badge(one.gold), " ", origin(one)];
    if (!names.length) return [element("p", { class: "small", dir: "auto" }, answerText(one.gold)), origin(one)];
    const found = Object.entries(one.gold).filter(([name]) => names.includes(name));
    return found.map(([name, value]) => element("p", {}, element("bdi", { class: "small" }, name), " ", badge(value, "accent", name), " ", origin(one.questions[name])));
  }

  function precedents(shown, names) {
    const twins = shown.doubts.map((doubt) => doubt.other?.item.id);
    const found = shown.precedents.filter((one) => !twins.includes(one.item.id) && goldFor(one, names).length).map((one) => {
      const target = one.item.target !== shown.item.target && element("bdi", { class: "small muted" }, ` · for ${one.item.target}`);
      const likeness = element("span", { class: "small muted" }, plain && " · ", one.score >= 1 ? "same text" : `${Math.round(one.score * 100)}% alike`);
      return element("div", { class: "precedent" }, text(one.item), goldFor(one, names), likeness, target);
    });
    return [...doubts(shown), element("h2", {}, "Precedents"), ...(found.length ? found : [element("p", { class: "muted" }, "None found.")])];
  }

  return { origin, status, news, precedents };
}
