// Small behaviours that any page can ask for with a data attribute.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  event.target.closest("form[data-autosubmit]")?.requestSubmit();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
});

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  // The clipboard is out of reach on plain HTTP; the selection is then ready for Ctrl+C.
  source.select ? source.select() : getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.value ?? source.textContent.trim());
  button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl+C";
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
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
