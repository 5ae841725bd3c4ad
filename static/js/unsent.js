// Sends the answers and decisions that wait in this browser, from any page, and says what still waits.

import { call } from "./api.js";
import { element } from "./dom.js";
import { setServerTime } from "./server-clock.js";
import { Outbox, requestFor } from "./work/outbox.js";
import { Sender } from "./work/sender.js";

const LOOK_AGAIN_MS = 10_000;
// Signing out does not wait longer for a slow server.
const SIGN_OUT_MS = 5000;

const notes = document.getElementById("unsent");
// Null until the server has said which outboxes are this user's. Signed out, none are.
let own = notes.dataset.outboxes ? null : [];
let asking = null;

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const are = (number) => (number === 1 ? "is" : "are");
const isOwn = (outbox) => !own || own.some(({ prefix }) => prefix === outbox.prefix);

export async function sendUnsent() {
  if (!own) await (asking ??= findOwn().finally(() => (asking = null)));
  const neglected = Outbox.all().map(({ prefix }) => prefix).filter((prefix) => !Sender.running.has(prefix));
  own?.filter(({ prefix }) => neglected.includes(prefix)).forEach(adopt);
  paint();
  await Promise.all([...Sender.running.values()].filter(({ outbox }) => outbox.waiting.length).map((sender) => sender.send()));
}

// True if all is sent, or the user chooses to leave the rest in this browser.
export async function maySignOut() {
  await Promise.race([sendUnsent(), new Promise((resume) => setTimeout(resume, SIGN_OUT_MS))]);
  const left = Outbox.all().filter(isOwn).flatMap((outbox) => outbox.entries).length;
  return !left || confirm(`${count(left, "answer")} in this browser ${are(left)} not saved yet. If you sign out, what is unsent stays here until you sign in again in this browser. Sign out anyway?`);
}

async function findOwn() {
  const askedAt = performance.now();
  const reply = await call("GET", notes.dataset.outboxes).catch(() => null);
  if (!reply) return void setTimeout(sendUnsent, LOOK_AGAIN_MS);
  setServerTime(reply.now, askedAt);
  own = reply.outboxes;
}

// For an outbox that the page's own screen does not look after.
function adopt(box) {
  box.sent = 0;
  box.sender = new Sender(box.prefix, {
    post: (entry) => call("POST", `${box.api}${entry.path ?? "decisions"}/`, requestFor(entry, box.member)),
    fetchItems: async () => {},
    onSaved: () => box.sent++,
    onChange: paint,
  });
  // Another tab sends what it adds itself, and may send these first.
  box.sender.outbox.watch((added) => added || paint());
}

function paint() {
  const lines = own ? [...own.filter((box) => box.sender).map(ownNote), othersNote()] : [unknownNote()];
  notes.replaceChildren(...lines.filter(Boolean));
}

function note(tone, text, ...controls) {
  return element("p", { class: `note ${tone} row` }, element("span", {}, text), controls);
}

function ownNote({ sender, sent, noun, project, page }) {
  const { entries, waiting } = sender.outbox;
  const named = (number) => [`${count(number, noun)} for `, element("bdi", {}, project)];
  if (!entries.length) return sent > 0 && note("success", ["Sent ", ...named(sent), " that had been waiting in this browser."]);
  const why = !waiting.length ? "The server refused to store this." : sender.trouble ? `${sender.trouble.message} This page keeps trying.` : "Sending…";
  return note(waiting.length ? "warning" : "error", [...named(entries.length), ` ${are(entries.length)} not saved yet. ${why}`],
    element("a", { class: "button small", href: page }, "Open"));
}

function unknownNote() {
  const left = Outbox.all().filter(({ prefix }) => !Sender.running.has(prefix)).flatMap((outbox) => outbox.entries).length;
  return left > 0 && note("warning", `${count(left, "answer")} in this browser ${are(left)} not saved yet. This page keeps trying.`);
}

function othersNote() {
  const outboxes = Outbox.all().filter((outbox) => !isOwn(outbox));
  const left = outboxes.flatMap((outbox) => outbox.entries).length;
  if (!left) return null;
  const text = `${count(left, "answer")} in this browser ${are(left)} not saved yet`;
  if (!notes.dataset.outboxes) return note("warning", `${text}, and will be sent when whoever gave ${left === 1 ? "it" : "them"} signs in here.`);
  const discard = () => {
    if (!confirm(`Discard ${count(left, "unsent answer")} for good?`)) return;
    for (const outbox of outboxes) outbox.entries.forEach((entry) => outbox.remove(entry));
    paint();
  };
  return note("warning", `${text}, from another account or from a project that you are no longer in.`,
    element("button", { class: "small", onclick: discard }, "Discard"));
}
