// The curator's screen: a queue of items, or with `setup.item` a single one.

import { ApiError, call } from "../api.js";
import { element, pageData } from "../dom.js";
import { ignoreSecondPress } from "../double-press.js";
import { ItemView } from "../item-view.js";
import { isShortcut, keyOf } from "../keyboard.js";
import { answerIn, answerText } from "../questions/answer-text.js";
import { Sender } from "../work/sender.js";
import { byId, setText, showRefusals, showSaveState } from "../work/status.js";
import { remarks } from "./answers.js";
import { CaseForm } from "./case-form.js";
import { evidence } from "./evidence.js";
import { Hand, toReplace } from "./hand.js";
import { runCommand, showKeys } from "./keys.js";

// Well inside the server's three minutes.
const RENEW_MS = 60_000;
// After this long without a key or the pointer, the items go back to the other curators.
const IDLE_MS = 10 * 60_000;
// The page does not hear the key that answers a dialog of the browser's, only a second press of it.
const AFTER_DIALOG_MS = 300;

const setup = pageData("setup");
const hand = new Hand(setup);
const beside = evidence(setup);
const marking = setup.codebook.has_passages ? (await import("../passages/review.js")).startReview(setup.codebook) : null;
const view = new ItemView(byId("item"), setup.api, marking);
const questions = new CaseForm(byId("picker"), setup, { origin: beside.origin, onChange: paintPicked, onRefused: tell, marking });
const { plain } = setup.codebook;
const sender = new Sender(setup.outbox, {
  post: ({ body, key }) => call("POST", `${setup.api}decisions/`, { ...body, key, member: setup.member }),
  fetchItems: () => (setup.item ? open(setup.item) : fill()),
  onSaved: saved,
  onChange: paintSaving,
});
const reasons = [...document.querySelectorAll("[data-reason]")];
// This page's decisions that can still be undone, oldest first.
const made = [];
let confirmedAt = -Infinity;
let activeAt = Date.now();
let undoing = false;

function show(draft = {}) {
  const shown = hand.current;
  byId("work").hidden = !shown;
  byId("decide-some").hidden = true;
  ignoreSecondPress();
  paintNews();
  if (!shown) return;
  byId("done").hidden = true;
  document.activeElement.blur();
  view.show(shown.item, shown.item.shown);
  byId("work").classList.toggle("long-text", view.isLong);
  questions.show(shown, answerIn(draft));
  const heading = plain && element("h2", {}, "Answers");
  byId("answers").replaceChildren(...[...beside.status(shown), heading, ...questions.loneAnswers, ...remarks(shown, plain)].filter(Boolean));
  byId("precedents").replaceChildren(...beside.precedents(shown, questions.openNames));
  setReason(draft.reason ?? "");
  byId("note").value = draft.note ?? "";
  if (!setup.item) linkToDocument(shown.item.document);
  // On a phone the page scrolls, and the next item must not start out of sight.
  if (byId("item").getBoundingClientRect().top < 0) byId("item").scrollIntoView();
}

function paintNews() {
  const news = hand.current ? beside.news(hand.current) : "";
  byId("news").hidden = !news;
  byId("show-anew").hidden = !hand.current?.outdated;
  setText("news-text", news);
}

function linkToDocument(document) {
  const query = new URLSearchParams(location.search);
  query.set("document", document?.id);
  Object.assign(byId("this-document"), { hidden: !document, href: `?${query}` });
}

function paintPicked() {
  byId("decide").firstChild.textContent = questions.verb;
  byId("decide-some").hidden = !questions.isPartial;
  tell("");
}

function setReason(reason) {
  for (const button of reasons) button.setAttribute("aria-pressed", button.dataset.reason === reason);
}

function tell(message) {
  setText("hint", message);
}

function submit(outcome, { partly }) {
  if (performance.now() - confirmedAt < AFTER_DIALOG_MS) return;
  const { item, revision } = hand.current;
  const setsGold = ["gold", "example"].includes(outcome);
  if (setsGold && !partly && !questions.isComplete) return tell(questions.pointAtMissing());
  if (outcome === "example" && !confirmExample()) return;
  // Gold that is kept without a word keeps the reason that it was given.
  const earlier = setsGold ? questions.keptDecision : null;
  const reason = reasons.find((button) => button.ariaPressed === "true")?.dataset.reason ?? earlier?.reason ?? "";
  const note = byId("note").value || (earlier?.note ?? "");
  byId("undo").hidden = false;
  sender.add({ served: { item }, body: { item: item.id, outcome, ...(setsGold && questions.body), reason, note, revision, replaces: toReplace(hand.current) } });
  sender.wantsItems = true;
  byId("notice").hidden = true;
  byId("decide-some").hidden = true;
  if (setup.item) byId("work").inert = true;
  else moveOn();
  paintSaving();
}

function confirmExample() {
  const confirmed = confirm("Publish this item in the codebook as an example of what is picked? Every annotator will see it.");
  confirmedAt = performance.now();
  return confirmed;
}

function moveOn() {
  hand.moveOn();
  show();
}

function saved({ order }, decision) {
  made.push({ ...decision, order });
  paintLast();
}

function paintLast() {
  const last = made.at(-1);
  byId("undo").hidden = !last;
  if (!last) return setText("last", "");
  const names = last.answers.filter((one) => one.annotator && one.labels).map((one) => `${one.annotator}: ${answerText(one.labels)}`);
  const gold = last.labels ?? last.gold;
  const what = [setup.titles[last.outcome], gold && answerText(gold)].filter(Boolean).join(": ");
  byId("last").replaceChildren(element("bdi", {}, `“${last.item.text.slice(0, 40)}${last.item.text.length > 40 ? "…" : ""}”`), " ",
    element("b", {}, what), ...names.flatMap((name) => [" · ", element("bdi", {}, name)]));
}

function paintSaving() {
  const { entries } = sender.outbox;
  showSaveState(sender.trouble, entries);
  showRefusals(entries, { onDiscard: discard, onOpen: (entry) => reporting(reopen(entry)) });
}

function discard(entry) {
  sender.outbox.remove(entry);
  // The next refusal moves up under the pointer.
  ignoreSecondPress();
  paintSaving();
}

async function reopen(refused) {
  await open(refused.body.item, refused.body);
  discard(refused);
  paintLast();
}

async function open(id, draft) {
  hand.putFirst(await hand.read(id));
  byId("work").inert = false;
  show(draft);
}

function paintHidden({ items, is_exact }) {
  const [are, them] = items === 1 ? ["item is", "it"] : ["items are", "them"];
  byId("left-out").hidden = !items;
  setText("left-out", `${is_exact ? "" : "Up to "}${items.toLocaleString("en")} ${are} hidden from this queue, since you may still be given ${them} to annotate.`);
}

async function fill() {
  const reply = await hand.fill();
  if (reply.hidden) paintHidden(reply.hidden);
  // With all that it brought decided meanwhile, the next reply is on its way.
  if (reply.cases.length && !hand.current) return;
  setText("left", `${reply.left.toLocaleString("en")}${reply.at_least ? "+" : ""} left`);
  byId("new-codebook").hidden = reply.version === setup.version;
  byId("done").hidden = Boolean(hand.current);
  byId("nothing").hidden = reply.left > 0 || !byId("left-out").hidden;
  byId("elsewhere").hidden = !byId("nothing").hidden;
  if (byId("work").hidden) show();
  else byId("precedents").replaceChildren(...beside.precedents(hand.current, questions.openNames));
  paintNews();
  for (const next of hand.cases.slice(1)) view.prefetch(next.item);
}

async function undo() {
  await sender.send();
  if (sender.trouble) return;
  const last = made.at(-1);
  // If the latest decision was refused, it is that one that is meant, and not the one before.
  const refused = sender.outbox.entries.at(-1);
  if (refused?.order > (last?.order ?? 0)) return reopen(refused);
  if (!last) return;
  await call("POST", `${setup.api}decisions/${last.id}/undo/`).catch((error) => {
    if (error.status === 409) made.pop();
    paintLast();
    throw error;
  });
  made.pop();
  paintLast();
  await open(last.item.id, { reason: last.reason, note: last.note, answers: questions.passagesIn(last.gold) });
  // Not awaited: keys must work as soon as the item is back on the screen.
  renew();
}

// If the work does not get through, the page says why.
async function reporting(work) {
  try {
    await work;
    byId("notice").hidden = true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    byId("notice").hidden = false;
    setText("notice", error.message);
  }
}

const CLICKS = {
  "[data-outcome]": (button) => submit(button.dataset.outcome, { partly: button.id === "decide-some" }),
  "[data-reason]": (button) => setReason(button.ariaPressed === "true" ? "" : button.dataset.reason),
  "#pass": () => (moveOn(), sender.refresh()),
  "#again": () => (hand.startAgain(), sender.refresh()),
  "#show-anew": () => reporting(open(hand.current.item.id, { note: byId("note").value })),
  "#retry": () => sender.send(),
  "#help": () => showKeys(setup.codebook, marking?.keys),
  "#undo": () => !undoing && ((undoing = true), reporting(undo()).finally(() => (undoing = false))),
};

// Whoever comes back learns at once if their item has gone to someone else.
function noteActivity() {
  if (Date.now() - activeAt >= IDLE_MS) renew();
  activeAt = Date.now();
}

function renew() {
  if (!setup.item) sender.refresh();
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  activeAt = Date.now();
  renew();
});

document.addEventListener("pointermove", noteActivity);

document.addEventListener("click", (event) => {
  noteActivity();
  for (const [selector, act] of Object.entries(CLICKS)) {
    const button = event.target.closest(selector);
    if (button) act(button);
  }
});

// A click leaves the focus alone, so that Enter still decides.
byId("work").addEventListener("mousedown", (event) => event.target.closest("button, .answer-grid label") && event.preventDefault());

document.addEventListener("keydown", (event) => {
  noteActivity();
  if (event.defaultPrevented || undoing) return;
  const isLive = Boolean(hand.current) && !byId("work").inert;
  if (isLive && marking?.handleKey(event)) return;
  // Enter leads on to the next open question before it decides.
  if (isLive && (view.handleKey(event) || (event.key === "Enter" && questions.form.handleKey(event)))) return;
  if (runCommand(event) || !isLive || event.key === "Enter") return;
  if (isShortcut(event) && questions.take(keyOf(event))) event.preventDefault();
  else questions.form.handleKey(event);
});

setInterval(() => Date.now() - activeAt < IDLE_MS && renew(), RENEW_MS);
sender.refresh();
