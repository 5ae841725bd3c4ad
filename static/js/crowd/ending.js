// The end of a worker's part: no code until every answer has left this browser, then the way out.

import { Outbox } from "../work/outbox.js";

const LOOK_AGAIN_MS = 300;
// Long enough to read the code.
const READING_MS = 5000;

const [waiting, finish, exit] = ["waiting", "finish", "exit"].map((id) => document.getElementById(id));

// `unsent.js` sends what waits. A page hears nothing of its own changes to the storage.
function watchOutbox(outbox) {
  finish.disabled = outbox.entries.length > 0;
  const text = finish.disabled ? "You can finish as soon as all your answers are saved." : "All your answers are saved. Once you finish, you cannot change them.";
  if (waiting.textContent !== text) waiting.textContent = text;
  setTimeout(watchOutbox, LOOK_AGAIN_MS, outbox);
}

if (waiting) watchOutbox(new Outbox(waiting.dataset.outbox));

// The content security policy lets no form end on another site, so the page goes there itself.
// Someone who comes back by the Back button, or could go on working, is left to choose.
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (exit && !cameBack && !document.querySelector("[value=resume]")) {
  document.getElementById("leaving").hidden = false;
  setTimeout(() => location.assign(exit.href), READING_MS);
}
