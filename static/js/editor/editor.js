// The codebook editor. Nothing reaches the project until a draft is reviewed and published.

import { call } from "../api.js";
import { element, pageData } from "../dom.js";
import { Draft } from "./draft.js";
import { Labels } from "./labels.js";
import { drawAnswers, drawDifferences } from "./rules.js";

const PREVIEW_AFTER_MS = 400;
const part = (id) => document.getElementById(id);
const urls = part("editor").dataset;
const draft = new Draft(pageData("editor-data"));
const labels = new Labels(draft, () => {
  drawDifferences(draft, changed);
  changed();
});
let reviewed, previewTimer;

function changed() {
  draft.keep();
  say("problem", "");
  part("discard").hidden = part("review").disabled = !draft.isChanged;
  part("draft-state").textContent = draft.isChanged
    ? "Your draft is kept in this browser until you publish it."
    : `Version ${draft.version} is in force. Nothing changes until you publish.`;
}

function redraw() {
  labels.draw();
  drawAnswers(draft, changed, redraw);
  drawDifferences(draft, changed);
  part("guidelines").value = draft.spec.guidelines;
  previewGuidelines();
  changed();
}

function say(id, message) {
  part(id).textContent = message;
  part(id).hidden = !message;
}

function reporting(id, work) {
  return () => work().catch((error) => say(id, error.message));
}

function previewGuidelines() {
  clearTimeout(previewTimer);
  const preview = async () => {
    const codebook = { ...draft.published, guidelines: draft.spec.guidelines };
    const reply = await call("POST", urls.preview, { codebook });
    // The server has made this HTML safe.
    if (codebook.guidelines === draft.spec.guidelines) part("guidelines-preview").innerHTML = reply.guidelines_html;
  };
  previewTimer = setTimeout(reporting("problem", preview), PREVIEW_AFTER_MS);
}

async function review() {
  const unnamed = draft.nodes().find(({ node }) => !node.name.trim());
  if (unnamed) {
    labels.choose(unnamed.node);
    part("node-name").focus();
    throw new Error("Give this label a name, or delete it.");
  }
  reviewed = await call("POST", urls.preview, { codebook: draft.toSend() });
  if (!reviewed.changes.length) throw new Error("This is the same as the version in force.");
  part("dialog-title").textContent = `Publish version ${reviewed.based_on + 1}`;
  const isStale = reviewed.based_on !== draft.basedOn;
  say("dialog-warning", isStale ? `Version ${reviewed.based_on} was published after you began this draft. The list includes what you would undo of it.` : "");
  part("dialog-changes").replaceChildren(...reviewed.changes.map(changeEntry));
  part("dialog").showModal();
}

function changeEntry({ summary, pieces }) {
  const tags = { same: "span", added: "ins", removed: "del" };
  const marked = pieces.map(({ kind, text }) => element(tags[kind], {}, text));
  return element("li", {}, summary, element("p", { class: "lines", dir: "auto" }, marked));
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
  draft.reset((await call("POST", urls.preview, form)).codebook);
  redraw();
  await review();
}

part("guidelines").addEventListener("input", ({ target }) => {
  draft.spec.guidelines = target.value;
  previewGuidelines();
  changed();
});
part("discard").addEventListener("click", () => {
  if (!confirm("Discard your changes?")) return;
  draft.reset();
  redraw();
});
part("add-label").addEventListener("click", () => labels.add());
part("add-group").addEventListener("click", () => labels.add({ asGroup: true }));
part("load").addEventListener("click", () => part("file").click());
part("file").addEventListener("change", reporting("problem", load));
part("review").addEventListener("click", reporting("problem", review));
part("publish").addEventListener("click", reporting("dialog-warning", publish));
redraw();
