// Sends the form in the background, so that the file stays chosen while its options are corrected.

const form = document.getElementById("upload");
const button = form.querySelector("button");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  button.textContent = "Measuring…";
  const reply = await fetch(location.href, { method: "POST", body: new FormData(form) }).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  const fresh = page.getElementById("report");
  if (!fresh) return form.submit();
  document.getElementById("report").replaceWith(fresh);
  const asksForOption = fresh.querySelector(".note.error")?.textContent.includes("--");
  document.getElementById("options").open = Boolean(asksForOption);
  fresh.scrollIntoView({ block: fresh.querySelector(".verdict") ? "start" : "nearest" });
  button.disabled = false;
  button.textContent = "Measure";
});
