// Sends the form in the background, so that the file stays chosen while its options are corrected.

const form = document.getElementById("upload");
const button = form.querySelector("button");
const choices = document.getElementById("choices");
// What was chosen for one file says nothing about the next.
const chosenFields = new Set();
const scales = new Map();
const title = button.textContent;
// Where the form last went: a choice or a scale asks there again.
let address = location.href;
// What was sent for the report that is shown.
let measured;

// The report comes whole, and its links show one page of it at a time.
function showPage(key) {
  const tabs = document.querySelectorAll("#report .contents a");
  if (!tabs.length) return;
  for (const page of document.querySelectorAll("#report .report-page")) page.hidden = page.id !== key;
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${key}` ? "page" : null;
}

// Large files are not in the page. Nothing is stored, so the answers are sent again for them.
async function download(link) {
  const body = new FormData();
  for (const [name, value] of measured) body.append(name, value);
  body.set("download", link.dataset.file ?? link.download);
  link.ariaBusy = "true";
  const reply = await fetch(location.href, { method: "POST", body }).catch(() => null);
  const file = reply?.headers.has("Content-Disposition") && (await reply.blob().catch(() => null));
  link.ariaBusy = null;
  if (!file) return alert("The download failed. Choose the file again, and press Measure.");
  link.href = URL.createObjectURL(file);
  link.click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('#report a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  if (!link.download) {
    showPage(link.hash.slice(1));
    document.querySelector("#report .contents [aria-current]").focus();
  } else if (!link.ariaBusy) download(link);
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.field || button.disabled) return;
  const field = form.elements[target.dataset.field];
  field.value = target.value;
  chosenFields.add(field);
  form.requestSubmit();
});

document.addEventListener("change", ({ target }) => {
  if (target === form.elements.scale) scales.clear();
  if (target.dataset.variable === undefined) return;
  scales.set(target.dataset.variable, target.value);
  form.requestSubmit();
});

// Enter in the project's name would press the form's first button, and not the one beside it.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || event.target.name !== "name") return;
  event.preventDefault();
  form.requestSubmit(form.elements.create);
});

form.elements.file.addEventListener("change", () => {
  for (const field of chosenFields) field.value = "";
  chosenFields.clear();
  scales.clear();
  address = location.href;
  choices.replaceChildren();
  document.getElementById("report").replaceChildren();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.disabled) return;
  const { submitter } = event;
  if (submitter) address = submitter.getAttribute("formaction") ?? location.href;
  const body = new FormData(form, submitter);
  button.disabled = true;
  button.textContent = "Reading…";
  for (const [name, scale] of scales) body.append("scale", `${name}=${scale}`);
  for (const menu of document.querySelectorAll("[data-variable]")) menu.disabled = true;
  const reply = await fetch(address, { method: "POST", body }).catch(() => null);
  if (reply?.redirected) return location.assign(reply.url);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  const fresh = page.getElementById("report");
  if (!fresh) return form.submit();
  document.getElementById("report").replaceWith(fresh);
  measured = body;
  showPage("part-summary");
  const [problem, offered] = [".note", ".row"].map((part) => page.querySelector(`#choices > ${part}`));
  choices.replaceChildren(...page.getElementById("choices").children);
  document.getElementById("options").open = Boolean(problem && !offered);
  // A scale that was refused would otherwise be sent again, with no menu left to change it.
  if (problem && !offered) scales.clear();
  choices.scrollIntoView({ block: fresh.querySelector(".verdict, #questions") ? "start" : "nearest" });
  button.disabled = false;
  button.textContent = title;
});
