// The annotator's screen. No key waits for the network: the next items are here already, and
// answers leave through the outbox.

import { pageData } from "../dom.js";
import { ignoreSecondPress } from "../double-press.js";
import { answerText, ItemView } from "../item-view.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { Picker } from "../questions/picker.js";
import { askForFlag, showExamples, showHelp } from "./dialogs.js";
import { Hand } from "./hand.js";
import { byId, setText, showProgress, showRefusals, showSaveState, trainingResult, whyEmpty } from "./status.js";
import { Trail } from "./trail.js";

// A second press of Enter must not sweep away feedback that has only just come.
const READING_MS = 250;

const page = pageData("screen-data");
const view = new ItemView(byId("item"), page.api);
const picker = new Picker(byId("picker"), page.codebook, { typeToSearch: true, onDone: submit, onChange: onPick });
const trail = new Trail(page.api);
const hand = new Hand(page, { onChange: update, onSaved, onElsewhere });

let current = null; // The item to answer next.
let revisiting = null; // An earlier item, which is shown instead.
let draft = null; // What was picked for `current` before going back.
let lesson = null; // In training, from an answer until its feedback has been read.
let finished = false; // With the one answer that the page was opened to revise.
let picked = false; // Whether the picker has been used on the item that is shown.
let started = false;
let shownAt = 0;
let hiddenAt = 0;

const shown = () => revisiting ?? current;
const seconds = () => Math.min(Math.round(performance.now() - shownAt) / 1000, 1e6);

function say(text, tone = "") {
  setText("message", text);
  byId("message").className = tone;
}

function onPick() {
  picked = true;
  say("");
}

function present(labels = null) {
  picked = false;
  const served = shown();
  byId("stage").hidden = !served;
  byId("nothing").hidden = Boolean(served);
  // Keys would otherwise go on working the button that was pressed for the last item.
  if (document.activeElement.closest(".picker")) document.activeElement.blur();
  if (served) {
    const { item, suggestion } = served;
    view.show(item);
    picker.mark({});
    picker.set(labels);
    picker.suggest(suggestion);
    shownAt = performance.now();
    if (!revisiting) ignoreSecondPress({ harmless: onlyAsksForLabel });
    setText("spoken", `${item.target ? `For ${item.target}: ` : ""}${item.text}${suggestion ? ` Suggested: ${suggested(suggestion)}.` : ""}`);
  }
  showActions();
}

function onlyAsksForLabel(event) {
  return keyOf(event) === "Enter" && event.target === document.body && picker.value === null;
}

function suggested({ labels, partial }) {
  return partial?.name ?? answerText(labels);
}

function showActions() {
  const served = shown();
  const suggestion = !lesson && served?.suggestion;
  byId("suggestion").hidden = !suggestion;
  if (suggestion) setText("accept-text", `${suggestion.partial ? "Narrow to" : "Accept"} ${suggested(suggestion)}`);
  byId("mode").hidden = !revisiting;
  setText("submit-text", lesson ? "Continue" : revisiting?.labels ? "Save change" : "Submit");
  setText("skip-text", revisiting ? "Forward" : "Skip");
  setText("flag-text", typeof served?.flag === "string" ? "Flagged" : "Flag");
  byId("flag").classList.toggle("on", typeof served?.flag === "string");
  byId("submit").disabled = byId("flag").disabled = !served;
  byId("skip").disabled = !served || Boolean(lesson);
  byId("back").disabled = !started || Boolean(served?.training);
  for (const part of document.querySelectorAll(".picker-board, .picker-valences, .picker-search")) part.inert = Boolean(lesson);
}

// Follows everything that the server or another tab has to say.
function update() {
  const { entries } = hand.outbox;
  const waiting = entries.filter((entry) => !entry.refusal);
  // It was refused, or another tab sent it and had the feedback.
  if (lesson && !lesson.since && !waiting.some((entry) => entry.key === lesson.key)) advance();
  if (!waiting.length && !lesson && !document.querySelector("dialog[open]")) {
    if (finished && !entries.length) return leave(byId("my-answers").href);
    if (hand.latestVersion > page.version) return leave(location.href);
  }
  if (!current && hand.items.length) advance();
  const newer = hand.items.find((served) => served.assignment === current?.assignment)?.suggestion;
  if (newer && !current.suggestion) {
    current.suggestion = newer;
    picker.suggest(shown().suggestion);
    showActions();
  }
  for (const served of hand.items) view.prefetch(served.item);
  const unsaved = waiting.filter((entry) => entry.counts).length;
  showProgress(hand.progress, { unsaved, inTraining: current?.training || hand.progress.training?.state === "failed" });
  showSaveState(hand.sender.trouble, entries);
  showRefusals(entries, { onOpen: (entry) => (discard(entry), revisit({ ...entry.served, labels: null })), onDiscard: discard });
  if (!shown() && started) whyEmpty(hand, hand.sender.trouble).forEach((text, index) => setText(["nothing-title", "nothing-text"][index], text));
  if (started) byId("nothing-links").hidden = !hand.known;
}

let leaving = false;

function leave(url) {
  if (!leaving) location.assign(url);
  leaving = true;
}

function discard(entry) {
  hand.outbox.remove(entry);
  update();
}

function advance() {
  lesson = draft = null;
  current = hand.items[0] ?? null;
  if (!revisiting) present();
  if (current?.training) say("Training: you see the gold answer after each of yours.");
}

function submit() {
  if (lesson) return lesson.since && performance.now() - lesson.since > READING_MS && (say(""), advance(), update());
  if (!shown()) return;
  if (picker.value === null) return say(picker.missing, "attention");
  send(picker.value);
}

function skip() {
  if (revisiting) moveTo(trail.after(revisiting));
  else if (current && !lesson) send(null);
}

// Goes back or forward, and saves what was changed on the earlier item that is left.
function moveTo(visit) {
  const [left, labels] = [revisiting, picker.value];
  const changed = left && picked && JSON.stringify(labels) !== JSON.stringify(left.labels);
  if (changed && labels) queue(labels);
  // It is the item to answer next as well, if another tab had answered it.
  if (changed && labels && left.assignment === current?.assignment) advance();
  revisit(visit);
  if (changed && labels) say(`Changed the item that you left to: ${answerText(labels)}`);
  else if (changed) say(`The item that you left had no whole new answer, so it keeps: ${answerText(left.labels)}`, "attention");
}

// Puts the answer to the shown item in the outbox. `labels` is null for a skip.
function queue(labels) {
  const served = shown();
  const counts = labels !== null && !served.training && !trail.find(served.assignment)?.labels && !revisiting?.labels;
  const entry = hand.queue(labels ? "answers" : "skips", served, { ...(labels && { labels }), seconds: seconds() }, { counts });
  note(served, labels);
  return entry;
}

function send(labels) {
  const served = shown();
  say(labels ? `${revisiting?.labels ? "Changed to" : "Last answer"}: ${answerText(labels)}` : "Skipped the last item");
  const entry = queue(labels);
  finished = served.assignment === page.revising?.assignment;
  if (served.training && !revisiting) {
    lesson = { key: entry.key };
    say("Checking…");
    showActions();
  } else if (revisiting && revisiting.assignment !== current?.assignment) {
    revisiting = null;
    present(draft);
  } else {
    revisiting = null;
    advance();
  }
  update();
}

function note(served, labels) {
  trail.record(served, labels);
  if (labels) view.note(served.item.id, labels);
}

function onSaved(entry, { feedback, superseded_by: standing }) {
  if (standing) {
    note(entry.served, standing);
    say(`You answered “${entry.served.item.text.slice(0, 40)}” again elsewhere, and that answer stands: ${answerText(standing)}`, "attention");
  }
  if (!feedback || entry.key !== lesson?.key) return;
  const { gold, right, round } = feedback;
  lesson.since = performance.now();
  picker.focused = picker.categories.find((node) => node.labels.includes(gold?.[0]));
  if (gold) picker.mark(Object.fromEntries((gold.length ? gold : ["(none)"]).map((name) => [name, "✓ gold"])));
  const verdict = right ? "Right." : gold ? `Gold is ${answerText(gold)}.` : "";
  say(`${verdict} ${round ? trainingResult(round) : ""}`, right ? "right" : "attention");
}

function onElsewhere({ served, body }) {
  note(served, body.labels ?? null);
  if (served.assignment === shown()?.assignment) say("You have dealt with this item in another tab. The last answer stands.", "attention");
}

function revisit(visit) {
  if (!revisiting) draft = picker.value;
  revisiting = visit ?? null;
  present(visit ? visit.labels : draft);
  say(!visit ? "" : visit.labels ? `You answered: ${answerText(visit.labels)}` : "You have not answered this item.");
  update();
}

async function back() {
  const from = shown();
  if (from?.training) return;
  try {
    const visit = await trail.before(revisiting);
    // An answer given while it was being fetched must not be followed by a jump.
    if (shown() === from) visit ? moveTo(visit) : say("There is nothing earlier.");
  } catch (error) {
    say(error.message, "attention");
  }
}

function flag() {
  const served = shown();
  if (!served) return;
  askForFlag({ comment: served.flag, maySkip: !revisiting && !lesson }, (comment, andSkip) => {
    served.flag = comment;
    hand.queue("my-flags", served, { flagged: comment !== null, comment: comment ?? "" });
    say(comment === null ? "Took the flag back." : "Flagged for the curators.");
    if (andSkip) skip();
    showActions();
    update();
  });
}

function accept() {
  picker.accept();
  if (!shown().suggestion.partial) submit();
}

function why() {
  if (shown()?.suggestion) showExamples(page, shown());
}

function start() {
  started = true;
  byId("start").hidden = true;
  for (const { served, body, path } of hand.outbox.waiting) if (path !== "my-flags") note(served, body.labels ?? null);
  if (page.revising) revisit(page.revising);
  showActions();
  hand.start();
  update();
}

const KEYS = { Enter: submit, ArrowRight: skip, ArrowLeft: back, "!": flag, ",": why, "?": showHelp };

document.addEventListener("keydown", (event) => {
  if (!started || !isShortcut(event)) return;
  const key = keyOf(event);
  const action = KEYS[key];
  if (!action) return shown() && (!lesson || key === ".") && picker.handleKey(event);
  if (key === "Enter" && event.target.closest("a, summary, button:not(.pick)")) return;
  event.preventDefault();
  if (!event.repeat) action();
});

for (const [id, action] of Object.entries({ submit, skip, back, flag, accept, why, start, help: showHelp, retry: () => hand.sender.send() })) {
  byId(id).addEventListener("click", () => action());
  byId(id).addEventListener("mousedown", (event) => event.preventDefault());
}

// Time spent in another window is not time spent on the item.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else shownAt += performance.now() - Math.max(hiddenAt, shownAt);
});

byId("stage").classList.toggle("stacked", picker.board.matches(".nested") || picker.categories.length > 40);
byId("stage").classList.toggle("few", picker.categories.length <= 12);
present();
// Until now, a click on it would have been lost.
byId("start").disabled = false;
byId("start").focus();
if (page.annotates) start();
else update();
