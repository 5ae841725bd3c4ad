// The codebook editor. Nothing reaches the project until a draft is reviewed and published.

import { call } from "../api.js";
import { element, pageData } from "../dom.js";
import { drawDifferences } from "./differences.js";
import { Draft } from "./draft.js";
import { Labels } from "./labels.js";
import { Preview } from "./preview.js";
import { Questions } from "./questions.js";

const part = (id) => document.getElementById(id);
const urls = part("editor").dataset;
const draft = new Draft(pageData("editor-data"));
const preview = new Preview(draft, urls.preview);
const questions = new Questions(draft, changed, redraw);
const labels = new Labels(() => {
  if (questions.current.hasLabels) drawDifferences(questions.current, changed);
  changed();
});
let reviewed;

function changed() {
  draft.keep();
  say("problem", "");
  const { name } = questions.current.spec;
  for (const place of document.querySelectorAll(".of-question")) place.textContent = draft.isPlain || !name ? "" : ` of “${name}”`;
  preview.update();
  preview.follow(name);
  part("discard").hidden = part("review").disabled = !draft.isChanged;
  part("draft-state").textContent = draft.isChanged
    ? "Your draft is kept in this browser until you publish it."
    : `Version ${draft.version} is in force. Nothing changes until you publish.`;
}

function redraw() {
  const question = questions.current;
  questions.draw();
  part("labels-card").hidden = !question.hasTree;
  part("differences-card").hidden = !question.hasLabels;
  if (question.hasTree) labels.draw(question);
  if (question.hasLabels) drawDifferences(question, changed);
  part("guidelines").value = draft.spec.guidelines;
  part("codebook-name").value = draft.spec.name;
  changed();
}

function say(id, message) {
  part(id).textContent = message;
  part(id).hidden = !message;
}

function reporting(id, work) {
  return () => work().catch((error) => say(id, error.message));
}

async function review() {
  const { unnamed } = draft;
  if (unnamed) {
    questions.choose(unnamed.spec);
    if (unnamed.node) labels.choose(unnamed.node);
    part(unnamed.node ? "node-name" : "question-name").focus();
    throw new Error(unnamed.node ? "Give this label a name, or delete it." : "Give this question a name, or remove it.");
  }
  reviewed = await call("POST", urls.preview, { codebook: draft.toSend() });
  if (!reviewed.changes.length) throw new Error("This is the same as the version in force.");
  part("dialog-title").textContent = `Publish version ${reviewed.based_on + 1}`;
  const isStale = reviewed.based_on !== draft.basedOn;
  say("dialog-warning", isStale ? `Version ${reviewed.based_on} was published after you began this draft. The list includes what you would undo of it.` : "");
  part("dialog-changes").replaceChildren(...reviewed.changes.map(changeEntry));
  part("dialog").showModal();
}

function changeEntry({ summary, question, pieces }) {
  const tags = { same: "span", added: "ins", removed: "del" };
  const marked = pieces.map(({ kind, text }) => element(tags[kind], {}, text));
  const where = question ? [element("span", { class: "badge", dir: "auto" }, question), " "] : [];
  return element("li", {}, where, summary, element("p", { class: "lines", dir: "auto" }, marked));
}

async function publish() {
  part("publish").disabled = true;
  const sent = { codebook: draft.toSend(), note: part("note").value, based_on: reviewed.based_on };
  await call("POST", urls.publish, sent).finally(() => (part("publish").disabled = false));
  draft.forget();
  location.assign(urls.done);
}

async function load() {
  const form = new FormData();
  form.append("file", part("file").files[0]);
  part("file").value = "";
  if (draft.isChanged && !confirm("Replace your draft with this file?")) return;
  const { codebook, notices } = await call("POST", urls.preview, form);
  draft.reset(codebook);
  redraw();
  for (const id of ["notices", "dialog-notices"]) say(id, notices.join(" "));
  await review();
}

for (const [id, name] of [["guidelines", "guidelines"], ["codebook-name", "name"]]) {
  part(id).addEventListener("input", ({ target }) => {
    draft.spec[name] = target.value;
    changed();
  });
}
part("discard").addEventListener("click", () => {
  if (!confirm("Discard your changes?")) return;
  draft.reset();
  redraw();
});
part("add-question").addEventListener("click", () => questions.add());
part("add-label").addEventListener("click", () => labels.add());
part("add-group").addEventListener("click", () => labels.add({ asGroup: true }));
part("load").addEventListener("click", () => part("file").click());
part("file").addEventListener("change", reporting("problem", load));
part("review").addEventListener("click", reporting("problem", review));
part("publish").addEventListener("click", reporting("dialog-warning", publish));
redraw();
