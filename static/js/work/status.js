// What the screen says around the item: progress, the state of saving, and why nothing is shown.

import { element } from "../dom.js";
import { answerIn, answerText } from "../questions/answer-text.js";

export const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
// A save that is over within a blink only changes the dot, so that the words do not flicker.
const BLINK_MS = 400;
const SLOW_MS = 2500;

// Live regions speak on every change, so leave alone what is the same.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showProgress({ answered, left, more, quota, training, pilot }, { unsaved, inTraining, inPilot }) {
  const bar = byId("progress-bar");
  if (inTraining && training) {
    setText("progress", `Training · ${training.answered} of ${training.total} done`);
    return Object.assign(bar, { max: training.total, value: training.answered });
  }
  if (inPilot && pilot) {
    const value = Math.min(pilot.answered + unsaved, pilot.total);
    setText("progress", `${pilot.name} · ${value} of ${pilot.total} done`);
    return Object.assign(bar, { max: pilot.total, value });
  }
  const [done, rest] = [answered + unsaved, more ? left : Math.max(0, left - unsaved)];
  const [doneText, restText] = [done, rest].map((number) => number.toLocaleString("en"));
  setText("progress", quota === null ? `${doneText} answered · ${restText}${more ? "+" : ""} open to you` : `${doneText} of your ${quota.toLocaleString("en")} answered`);
  Object.assign(bar, { max: (quota ?? done + rest) || 1, value: done });
}

let slowTimer;

export function showSaveState(trouble, entries) {
  const waiting = entries.filter((entry) => !entry.refusal);
  const age = waiting.length ? Date.now() - waiting[0].order : 0;
  const stuck = (trouble && waiting.length > 0) || waiting.length < entries.length;
  const state = stuck ? "stuck" : age >= SLOW_MS ? "slow" : waiting.length ? "saving" : "saved";
  byId("save-state").dataset.state = state;
  const text = { stuck: `${entries.length} not saved yet`, slow: `Still saving ${waiting.length}…`, saving: "Saving…", saved: "All saved" }[state];
  if (state !== "saving" || age >= BLINK_MS) setText("save-state", text);
  clearTimeout(slowTimer);
  if (state === "saving") slowTimer = setTimeout(() => showSaveState(trouble, entries), BLINK_MS);

  byId("trouble").hidden = !trouble;
  if (!trouble) return;
  // Any other 403 is about the member's role or a pause, and says so.
  const expired = trouble.status === 401 || (trouble.status === 403 && trouble.message.startsWith("CSRF"));
  const signedOut = expired || [404, 409].includes(trouble.status);
  const cause = expired ? "Your sign-in has expired." : trouble.status === 404 ? "This project is not open to whoever is signed in now." : trouble.message;
  const kept = waiting.length ? `${count(waiting.length, "answer")} kept in this browser will be sent ${signedOut ? "once you are signed in again" : "as soon as possible"}.` : "";
  setText("trouble-text", `${cause} ${kept}`);
  byId("sign-in").hidden = !signedOut;
  byId("retry").hidden = signedOut;
}

// Answers that the server turned down stay in view until the person has dealt with them.
export function showRefusals(entries, { onOpen, onDiscard }) {
  const list = byId("refusals");
  const refused = entries.filter((entry) => entry.refusal);
  if (list.children.length === refused.length) return;
  list.replaceChildren(...refused.map((entry) =>
    element("p", { class: "note error row" },
      element("span", {}, "Not saved: ", element("bdi", {}, `“${entry.served.item.text.slice(0, 80)}”`),
        answerIn(entry.body) && ` as ${answerText(answerIn(entry.body))}`, `. ${entry.refusal}`),
      element("button", { class: "small", onclick: () => onOpen(entry) }, "Open it again"),
      element("button", { class: "small quiet", onclick: () => onDiscard(entry) }, "Discard"))));
}

export function trainingResult(round) {
  const { state, pass_mark } = round;
  const score = round.score ? `${round.score.right} of ${round.score.answered} answers right` : `${round.right} of ${round.answered} right`;
  if (state === "failed") return `Training is over: ${score}, and the pass mark is ${pass_mark}%.`;
  return state === "passed" ? `Training is over: ${score}. The real work starts now.` : "";
}

// The heading and the advice for a screen without an item.
export function whyEmpty({ known, progress }, trouble) {
  const { paused, set_aside, training, quota, answered, items } = progress;
  if (!known && trouble) return ["Waiting for the server", "Your answers are safe in this browser. More items come as soon as it can be reached."];
  if (!known) return ["", "Fetching items…"];
  if (paused) return ["You are paused", "An admin of this project can let you go on. Your answers are kept."];
  if (set_aside) return ["Your answers are set aside", "You are given no items until an admin of this project puts them back."];
  if (training?.state === "failed") return ["Not through the training yet", `${trainingResult(training)} Read the codebook, and ask an admin to let you try again.`];
  if (!items) return ["No items yet", "They appear here as soon as an admin has loaded some."];
  if (quota !== null && answered >= quota) return ["You have done your share", `That is ${count(answered, "answer")}. Thank you.`];
  return ["Nothing left for you", `You have given ${count(answered, "answer")}. If items are added, or others leave theirs, they appear here.`];
}
