// What stands beside the answers: the item's gold, the doubts about it, and precedents.

import { element } from "../dom.js";
import { answerText, withTarget } from "../item-view.js";

export function evidence({ titles, pages }) {
  const badge = (labels, tone = "accent") => element("span", { class: `badge ${tone}`, dir: "auto" }, answerText(labels));
  const text = (item) => element("a", { class: "item-text item-link", href: `${pages}items/${item.id}/`, dir: "auto", target: "_blank" }, withTarget(item.text, item.target));

  // How an item came by its gold, and why.
  function origin({ state, decision }) {
    const how = decision?.method ? `In bulk (${titles[decision.method]})` : [titles[state], decision?.curator].filter(Boolean).join(" by ");
    return element("span", { class: "small" }, element("bdi", { class: "muted" }, how),
      decision?.reason && element("b", {}, ` · ${titles[decision.reason]}`), decision?.note && [" · ", element("bdi", {}, decision.note)]);
  }

  function standing(shown) {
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
    if (shown.state === "disputed") return null;
    if (shown.state === "open") return element("p", { class: "note" }, "It is still collecting answers.");
    return element("p", {}, shown.gold && ["Gold ", badge(shown.gold), " "], origin(shown), shown.example && " · a guideline example");
  }

  function doubts(shown) {
    const late = shown.doubted ? [{ title: "A later answer differs from the gold" }] : [];
    return [...late, ...shown.doubts].map(({ title, note, annotator, labels, other }) => element("div", { class: "note warning" },
      element("b", {}, title), annotator && [" (", element("bdi", {}, annotator), ")"], ". ", note && element("bdi", {}, note), " ",
      labels && badge(labels, "suggested"), other && [text(other.item), badge(other.gold), " ", origin(other)]));
  }

  function precedents(shown) {
    const twins = shown.doubts.map((doubt) => doubt.other?.item.id);
    const found = shown.precedents.filter((one) => !twins.includes(one.item.id)).map((one) => {
      const target = one.item.target !== shown.item.target && element("bdi", { class: "small muted" }, ` · for ${one.item.target}`);
      return element("div", { class: "precedent" }, text(one.item), badge(one.gold), " ", origin(one),
        element("span", { class: "small muted" }, one.score >= 1 ? " · same text" : ` · ${Math.round(one.score * 100)}% alike`), target);
    });
    return [...doubts(shown), element("h2", {}, "Precedents"), ...(found.length ? found : [element("p", { class: "muted" }, "None found.")])];
  }

  return { standing, news, precedents };
}
