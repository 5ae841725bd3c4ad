// The tree of labels, and the form for the chosen one.

import { element } from "../dom.js";
import { button, choice, field, fill, number, text, tick } from "./controls.js";
import { walk } from "./draft.js";

export class Labels {
  constructor(draft, changed) {
    Object.assign(this, { draft, changed });
  }

  draw() {
    if (!this.draft.nodes().some(({ node }) => node === this.chosen)) this.chosen = this.draft.spec.labels[0];
    this.drawTree();
    fill("node", this.chosen ? this.form(this.chosen) : []);
  }

  drawTree() {
    const entry = (node) => {
      const status = node.merged_into ? "merged" : node.retired && "retired";
      const title = [element("bdi", {}, node.name || "(no name yet)"), status && element("span", { class: "badge" }, status)];
      const attributes = { class: null, "aria-current": node === this.chosen && "true" };
      return element("li", {}, button(`node-${node.id}`, title, () => this.choose(node), attributes), node.labels && list(node));
    };
    const list = (parent) => element("ul", {}, parent.labels.map(entry));
    fill("tree", list(this.draft.spec));
  }

  choose(node) {
    this.chosen = node;
    this.draw();
  }

  // A new label goes into the chosen group, or beside the chosen label.
  add({ asGroup = false } = {}) {
    const { draft, chosen } = this;
    const parent = asGroup ? draft.spec : chosen?.labels ? chosen : draft.parentOf(chosen);
    const node = draft.add(parent, asGroup ? { labels: [] } : { valence: chosen?.valence });
    if (asGroup) draft.add(node, {});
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
    const { draft } = this;
    const typed = (name, read = (value) => value) => (value) => {
      node[name] = read(value);
      this.drawTree();
      this.changed();
    };
    const set = (name) => (value) => this.change(() => (node[name] = value || undefined));
    const isLabel = !node.labels;
    const inside = new Set([node, ...walk(node).map((entry) => entry.node)]);
    const groups = draft.nodes().map((entry) => entry.node).filter((one) => one.labels && !inside.has(one));
    const targets = draft.categories().filter((one) => one !== node && (!one.merged_into || one.id === node.merged_into));
    const lines = (value) => value.split("\n").filter((line) => line.trim());
    return [
      field(
        isLabel ? "Name" : "Name of the group",
        text("input", { id: "node-name", maxlength: 200, autocomplete: "off" }, node.name, typed("name")),
        isLabel && draft.isUsed(node) && "This label is in use. Its answers follow a new name.",
      ),
      field("Definition", text("textarea", { id: "node-definition", rows: 3 }, node.definition, typed("definition"))),
      isLabel && field("Examples, one to a line", text("textarea", { id: "node-examples", rows: 3 }, node.examples?.join("\n"), typed("examples", lines))),
      element(
        "div",
        { class: "fields" },
        field("Key", text("input", { id: "node-key", maxlength: 1, placeholder: "Automatic" }, node.key, typed("key"))),
        isLabel && ["interval", "ratio"].includes(draft.spec.scale) && field("Value", number({ id: "node-value" }, node.value, typed("value"))),
        groups.length > 0 && field(
          "In the group",
          choice({ id: "node-group" }, [[draft.spec, "None"], ...groups.map((one) => [one, one.name])], draft.parentOf(node), (parent) => this.change(() => draft.move(node, parent))),
        ),
        isLabel && field(
          "Merged into",
          choice({ id: "node-merge" }, [[undefined, "Not merged"], ...targets.map((one) => [one.id, one.name])], node.merged_into, set("merged_into")),
        ),
      ),
      node.merged_into && element("p", { class: "note" }, "Its answers count as the other label. Choose “Not merged” at any time to have them back."),
      isLabel && draft.spec.scale === "nominal" && tick("node-valence", "Takes a valence: Positive, Neutral or Negative", node.valence, set("valence")),
      isLabel && tick("node-retired", "Retired: its answers are kept, but nobody can choose it", node.retired, set("retired")),
      element(
        "div",
        { class: "row" },
        button("node-up", "Move up", () => this.change(() => draft.shift(node, -1))),
        button("node-down", "Move down", () => this.change(() => draft.shift(node, 1))),
        button("node-delete", draft.isUsed(node) ? "Retire (it is in use)" : "Delete", () => this.change(() => draft.remove(node)), { class: "small danger" }),
      ),
    ];
  }
}
