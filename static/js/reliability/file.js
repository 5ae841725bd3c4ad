// Sends the form in the background, so that the file stays chosen while its options are corrected.

const form = document.getElementById("upload");
const button = form.querySelector("button");
const choices = document.getElementById("choices");
const chosenFields = new Set();

choices.addEventListener("click", ({ target }) => {
  if (!target.dataset.field || button.disabled) return;
  for (const other of choices.querySelectorAll("button")) other.setAttribute("aria-pressed", other === target);
  const field = form.elements[target.dataset.field];
  field.value = target.value;
  chosenFields.add(field);
  form.requestSubmit();
});

form.elements.file.addEventListener("change", () => {
  for (const field of chosenFields) field.value = "";
  chosenFields.clear();
  choices.replaceChildren();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  button.textContent = "Measuring…";
  const reply = await fetch(location.href, { method: "POST", body: new FormData(form) }).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  const fresh = page.getElementById("report");
  if (!fresh) return form.submit();
  document.getElementById("report").replaceWith(fresh);
  // Earlier choices stay, so that each variable of a sheet is one click away.
  choices.querySelector(".note")?.remove();
  const [problem, offered] = [".note", ".row"].map((part) => page.querySelector(`#choices > ${part}`));
  if (offered) choices.replaceChildren(offered);
  if (problem) choices.prepend(problem);
  document.getElementById("options").open = Boolean(problem && !offered);
  choices.scrollIntoView({ block: fresh.querySelector(".verdict") ? "start" : "nearest" });
  button.disabled = false;
  button.textContent = "Measure";
});
