// The annotator's screen. No key waits for the network: the next items are here already, and
// answers leave through the outbox.

import { pageData } from "../dom.js";
import { ignoreSecondPress } from "../double-press.js";
import { ItemView } from "../item-view.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { answerIn, answerText } from "../questions/answer-text.js";
import { Form } from "../questions/form.js";
import { layOutStage, showActions, suggestedText, suggestionsOf } from "./actions.js";
import { askForFlag, showExamples, showHelp, showPilotEnd } from "./dialogs.js";
import { showFeedback } from "./feedback.js";
import { Hand, isFollowUp, taskOf } from "./hand.js";
import { Drafts } from "./outbox.js";
import { byId, setText, showProgress, showRefusals, showSaveState, whyEmpty } from "./status.js";
import { Trail, visitOf } from "./trail.js";

// A second press of Enter must not sweep away feedback that has only just come.
const READING_MS = 250;

const page = pageData("screen-data");
const { codebook } = page;
const names = codebook.questions.map((question) => question.name);
const marking = codebook.has_passages ? new (await import("../passages/marking.js")).Marking() : null;
const view = new ItemView(byId("item"), page.api, marking);
const form = new Form(byId("picker"), codebook, { typeToSearch: true, onDone: submit, onChange: onPick, marking });
const drafts = new Drafts(page.outbox);
const trail = new Trail(page.api);
const hand = new Hand(page, { onChange: update, onSaved, onElsewhere });

let current = null; // The item to answer next.
let revisiting = null; // An earlier item, which is shown instead.
let draft = null; // What was picked for `current` before going back.
let lesson = null; // In training, from an answer until its feedback has been read.
let finished = false; // With the one answer that the page was opened to revise.
let picked = false; // Whether the form has been used on the item that is shown.
let presented = null; // The answer that it began with.
let wasPilot = false; // Whether the last item to answer was a pilot's.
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

function present(answer = null) {
  picked = false;
  const served = shown();
  byId("stage").hidden = !served;
  byId("nothing").hidden = Boolean(served);
  if (served) {
    const { item, suggestion, ask } = served;
    byId("stage").scrollTop = 0;
    view.show(item);
    // It stays so, since the questions must not jump about between long and short texts.
    if (view.isLong) byId("stage").classList.add("reading");
    form.set(ask ? { ...served.answers, ...answer } : answer, { locked: names.filter((name) => ask && !ask.includes(name)) });
    form.suggest(suggestion);
    presented = JSON.stringify(form.value);
    shownAt = performance.now();
    if (!revisiting) ignoreSecondPress({ harmless: onlyAsksForLabel });
    setText("spoken", `${item.target ? `For ${item.target}: ` : ""}${item.text}${suggestion ? ` Suggested: ${suggestedText(served)}.` : ""}`);
  }
  paintActions();
}

function onlyAsksForLabel(event) {
  return form.plain && keyOf(event) === "Enter" && event.target === document.body && form.value === null;
}

function paintActions() {
  showActions({ served: shown(), revisiting, inLesson: Boolean(lesson), started, spaceScrolls: view.scrolls });
}

// Follows everything that the server or another tab has to say.
function update() {
  // A refused skip leaves nothing to save, so its reason is all that stays.
  for (const entry of hand.outbox.entries.filter((one) => one.refusal && one.path === "skips")) {
    hand.outbox.remove(entry);
    say(entry.refusal, "attention");
  }
  const { entries } = hand.outbox;
  const waiting = entries.filter((entry) => !entry.refusal);
  // It was refused, or another tab sent it and had the feedback.
  if (lesson && !lesson.since && !waiting.some((entry) => entry.key === lesson.key)) advance();
  if (!waiting.length && !lesson && !document.querySelector("dialog[open]")) {
    if (finished && !entries.length) return leave(byId("my-answers").href);
    if (hand.latestVersion > page.version) return leave(location.href);
    if (page.ownPart && hand.known && !entries.length && !shown() && !hand.items.length) return leave(page.ownPart);
  }
  if (!current && hand.items.length) advance();
  const newer = hand.items.find((served) => served.assignment === current?.assignment)?.suggestion;
  if (newer && !current.suggestion) {
    current.suggestion = newer;
    form.suggest(shown().suggestion);
    paintActions();
  }
  for (const served of hand.items) view.prefetch(served.item);
  const unsaved = waiting.filter((entry) => entry.counts).length;
  showProgress(hand.progress, { unsaved, inPilot: current?.pilot, inTraining: current?.training || hand.progress.training?.state === "failed" });
  showSaveState(hand.sender.trouble, entries);
  showRefusals(entries, { onOpen: reopen, onDiscard: discard });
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
  if (lesson) form.freeze(false);
  lesson = draft = null;
  current = hand.items[0] ?? null;
  // Answers given now would be the study's, under a codebook that is still on trial.
  if (wasPilot && current && !current.pilot) showPilotEnd().addEventListener("close", () => (shownAt = performance.now()));
  if (current) wasPilot = current.pilot;
  if (!revisiting) present(current && drafts.take(taskOf(current)));
  if (current?.training) say("Training: you see the gold answer after each of yours.");
}

function submit() {
  if (lesson) return lesson.since && performance.now() - lesson.since > READING_MS && (say(""), advance(), update());
  if (!shown()) return;
  if (form.value === null) return say(form.pointAtMissing(), "attention");
  send(form.value);
}

function skip() {
  if (revisiting) moveTo(trail.after(revisiting));
  else if (current && !lesson) send(null);
}

// Goes back or forward, and saves what was changed on the earlier item that is left.
function moveTo(visit) {
  const [left, answer] = [revisiting, form.value];
  const changed = left && picked && JSON.stringify(answer) !== presented;
  if (changed && answer) queue(answer);
  // It is the item to answer next as well, if another tab had answered it.
  if (changed && answer && left.assignment === current?.assignment) advance();
  revisit(visit);
  if (changed && answer) say(`Changed the item that you left to: ${answerText(answer)}`);
  else if (changed) say(`The item that you left had no whole new answer, so it keeps: ${answerText(left.answer)}`, "attention");
}

// Puts the answer to the shown item in the outbox. `answer` is null for a skip.
function queue(answer) {
  const served = shown();
  const isFirst = !served.training && !trail.find(served.assignment)?.answer && !revisiting?.answer && !isFollowUp(served);
  // A question that is left out would keep an earlier answer.
  const emptied = Object.fromEntries((served.ask ?? names).map((name) => [name, null]));
  const given = answer && { [codebook.field]: form.plain ? answer : { ...emptied, ...answer } };
  const entry = hand.queue(answer ? "answers" : "skips", served, { ...given, seconds: seconds() }, { counts: answer !== null && isFirst });
  note(served, answer);
  // A slip onto the skip key must not cost a half-filled form.
  if (!answer && !form.plain && !served.training) trail.find(served.assignment).draft = form.draft;
  return entry;
}

function send(answer) {
  const served = shown();
  say(answer ? `${revisiting?.answer ? "Changed to" : "Last answer"}: ${answerText(answer)}` : "Skipped the last item");
  const entry = queue(answer);
  finished = served.assignment === page.revising?.assignment;
  if (served.training && !revisiting) {
    lesson = { key: entry.key };
    form.freeze(true);
    say("Checking…");
    paintActions();
  } else if (revisiting && revisiting.assignment !== current?.assignment) {
    revisiting = null;
    present(draft);
  } else {
    revisiting = null;
    advance();
  }
  update();
}

function note(served, answer) {
  const whole = answer && served.ask ? { ...served.answers, ...answer } : answer;
  trail.record(served, whole);
  if (whole) view.note(served.item.id, whole);
}

function onSaved(entry, { feedback, superseded_by: later }) {
  if (later) {
    note(entry.served, later);
    say(`You answered “${entry.served.item.text.slice(0, 40)}” again elsewhere, and that answer stands: ${answerText(later)}`, "attention");
  }
  if (!feedback || entry.key !== lesson?.key) return;
  lesson.since = performance.now();
  say(showFeedback(form, feedback), feedback.right ? "right" : "attention");
}

function onElsewhere({ served, body }) {
  note(served, answerIn(body));
  if (served.assignment === shown()?.assignment) say("You have dealt with this item in another tab. The last answer stands.", "attention");
}

function revisit(visit) {
  if (!revisiting) draft = form.draft;
  revisiting = visit ?? null;
  present(visit ? (visit.answer ?? visit.draft) : draft);
  say(!visit ? "" : visit.answer ? `You answered: ${answerText(visit.answer)}` : "You have not answered this item.");
  update();
}

function reopen(refused) {
  discard(refused);
  revisit({ ...refused.served, answer: null, draft: refused.body.answers });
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
    paintActions();
    update();
  });
}

function accept() {
  if (!shown()?.suggestion || lesson) return;
  form.accept();
  if (form.plain && !shown().suggestion.partial) submit();
}

function why() {
  const suggestions = suggestionsOf(shown());
  const [question, suggestion] = suggestions.find(([name]) => name === form.current) ?? suggestions[0] ?? [];
  if (suggestion) showExamples(page, shown().item, question, suggestion);
}

function start() {
  started = true;
  byId("start").hidden = true;
  for (const { served, body, path } of hand.outbox.waiting) if (path !== "my-flags") note(served, answerIn(body));
  if (page.revising) revisit(visitOf(page.revising));
  paintActions();
  hand.start();
  update();
}

const KEYS = { Enter: submit, ArrowRight: skip, ArrowLeft: back, ">": skip, "<": back, "!": flag, ",": why, "+": accept, "?": showHelp };

document.addEventListener("keydown", (event) => {
  if (!started || !isShortcut(event)) return;
  const key = keyOf(event);
  const action = KEYS[key];
  const mayAnswer = !lesson || key === "." || (!form.plain && ["ArrowUp", "ArrowDown"].includes(key));
  // A label's key can begin with "+".
  if ((shown() && (view.handleKey(event) || (mayAnswer && form.handleKey(event)))) || !action) return;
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

// A half-filled form outlives a reload, a look at the guidelines and a change of the codebook.
addEventListener("pagehide", () => current && !lesson && !form.plain && drafts.keep(taskOf(current), revisiting ? draft : form.draft));

layOutStage(form);
present();
// Until now, a click on it would have been lost.
byId("start").disabled = false;
byId("start").focus();
if (page.annotates) start();
else update();
