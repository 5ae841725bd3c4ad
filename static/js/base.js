// What every page does with its forms and unsent answers, and small behaviours that it can ask for
// with a data attribute.

import { isSecondClick } from "./double-press.js";
import "./menus.js";
import { Outbox } from "./work/outbox.js";

// The server knows a form that comes again later than this.
const RESEND_MS = 2000;

let lastSent = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.matches("[data-sign-out]") && Outbox.all().length) {
    event.preventDefault();
    return import("./unsent.js").then(async ({ maySignOut }) => (await maySignOut()) && form.submit());
  }
  const content = JSON.stringify([...new FormData(form)], (_, value) => (value instanceof File ? value.name : value));
  const isRepeat = lastSent?.form === form && lastSent.submitter === submitter && lastSent.content === content;
  if (isRepeat && event.timeStamp - lastSent.at < RESEND_MS) event.preventDefault();
  else lastSent = { form, submitter, content, at: event.timeStamp };
});

// Also when the Back button brings the page back as it was.
addEventListener("pageshow", () => {
  lastSent = null;
  if (Outbox.all().length) import("./unsent.js").then(({ sendUnsent }) => sendUnsent());
});

document.addEventListener("change", (event) => {
  event.target.closest("form[data-autosubmit]")?.requestSubmit();
});

document.addEventListener("click", (event) => {
  // With a quick server, the second click lands on the next page, and would send a form of that.
  const control = event.target.closest("button");
  if (control?.form && control.type === "submit" && isSecondClick(event)) event.preventDefault();
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
});

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  // The clipboard may be refused, and is out of reach on plain HTTP. The selection is then ready for Ctrl+C.
  source.select ? source.select() : getSelection().selectAllChildren(source);
  const writing = navigator.clipboard?.writeText(source.value ?? source.textContent.trim());
  const isCopied = await writing?.then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Now press Ctrl+C";
}

// An element with an id and data-refresh="SECONDS" is fetched again for as long as it has both.
async function refresh(id) {
  const old = document.getElementById(id);
  if (!old?.dataset.refresh) return;
  await new Promise((resume) => setTimeout(resume, old.dataset.refresh * 1000));
  const reply = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (reply?.ok && reply.redirected) return location.assign(reply.url);
  if (reply?.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById(id);
    if (!fresh) return location.reload();
    if (!fresh.isEqualNode(old)) old.replaceWith(fresh);
  }
  refresh(id);
}

for (const element of document.querySelectorAll("[data-refresh]")) refresh(element.id);
