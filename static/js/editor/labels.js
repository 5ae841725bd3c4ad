// The chosen question's tree of labels, and the form for the chosen one.

import { element } from "../dom.js";
import { button, choice, field, fill, into, listEntry, number, text, tick } from "./controls.js";
import { walk } from "./question-draft.js";

export class Labels {
  constructor(changed) {
    this.changed = changed;
  }

  draw(question = this.question) {
    this.question = question;
    if (!question.nodes().includes(this.chosen)) this.chosen = question.spec.labels[0];
    this.drawTree();
    fill("node", this.chosen ? this.form(this.chosen) : []);
  }

  drawTree() {
    const entry = (node) => {
      const status = node.merged_into ? "merged" : node.retired && "retired";
      const own = listEntry(`node-${node.id}`, node.name, status, node === this.chosen, () => this.choose(node));
      return element("li", {}, own, node.labels && list(node));
    };
    const list = (parent) => element("ul", {}, parent.labels.map(entry));
    fill("tree", list(this.question.spec));
  }

  choose(node) {
    this.chosen = node;
    this.draw();
  }

  // A new label goes into the chosen group, or beside the chosen label.
  add({ asGroup = false } = {}) {
    const { question, chosen } = this;
    const parent = asGroup ? question.spec : chosen?.labels ? chosen : question.parentOf(chosen);
    const node = question.add(parent, asGroup ? { labels: [] } : { valence: chosen?.valence });
    if (asGroup) question.add(node, {});
    this.change(() => (this.chosen = node));
    document.getElementById(`node-${node.id}`).scrollIntoView({ block: "nearest" });
    document.getElementById("node-name").focus();
  }

  change(edit) {
    edit();
    this.draw();
    this.changed();
  }

  form(node) {
    const { question } = this;
    const edited = () => {
      this.drawTree();
      this.changed();
    };
    const typed = (name, read) => into(node, name, edited, read);
    const set = (name) => (value) => this.change(() => (node[name] = value || undefined));
    const isLabel = !node.labels;
    const inside = new Set([node, ...walk(node).map((entry) => entry.node)]);
    const groups = question.nodes().filter((one) => one.labels && !inside.has(one));
    const targets = question.categories().filter((one) => one !== node && (!one.merged_into || one.id === node.merged_into));
    const lines = (value) => value.split("\n").filter((line) => line.trim());
    return [
      field(
        isLabel ? "Name" : "Name of the group",
        text("input", { id: "node-name", maxlength: 200, autocomplete: "off" }, node.name, typed("name")),
        isLabel && question.isUsed(node) && "This label is in use. Its answers follow a new name.",
      ),
      !isLabel && field(
        "Word for a group",
        text("input", { id: "group-word", placeholder: "group", autocomplete: "off" }, question.spec.group_word, into(question.spec, "group_word", edited)),
        "What reports and exports call all of this question's groups, such as “theme”.",
      ),
      field("Definition", text("textarea", { id: "node-definition", rows: 3 }, node.definition, typed("definition"))),
      isLabel && field("Examples, one to a line", text("textarea", { id: "node-examples", rows: 3 }, node.examples?.join("\n"), typed("examples", lines))),
      element(
        "div",
        { class: "fields" },
        field("Key", text("input", { id: "node-key", maxlength: 1, placeholder: "Automatic" }, node.key, typed("key"))),
        isLabel && field(["interval", "ratio"].includes(question.spec.scale) ? "Value" : "Code", number({ id: "node-value", placeholder: "Automatic" }, node.value, typed("value"))),
        groups.length > 0 && field(
          "In the group",
          choice({ id: "node-group" }, [[question.spec, "None"], ...groups.map((one) => [one, one.name])], question.parentOf(node), (parent) => this.change(() => question.move(node, parent))),
        ),
        isLabel && field(
          "Merged into",
          choice({ id: "node-merge" }, [[undefined, "Not merged"], ...targets.map((one) => [one.id, one.name])], node.merged_into, set("merged_into")),
        ),
      ),
      node.merged_into && element("p", { class: "note" }, "Its answers count as the other label. Choose “Not merged” at any time to have them back."),
      isLabel && question.spec.scale === "nominal" && tick("node-valence", "Takes a valence: Positive, Neutral or Negative", node.valence, set("valence")),
      isLabel && tick("node-retired", "Retired: its answers are kept, but nobody can choose it", node.retired, set("retired")),
      element(
        "div",
        { class: "row" },
        button("node-up", "Move up", () => this.change(() => question.shift(node, -1))),
        button("node-down", "Move down", () => this.change(() => question.shift(node, 1))),
        button("node-delete", question.isUsed(node) ? "Retire (it is in use)" : "Delete", () => this.change(() => question.remove(node)), { class: "small danger" }),
      ),
    ];
  }
}
