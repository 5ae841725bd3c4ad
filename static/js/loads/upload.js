// Dropping files, and refusing too many bytes before they are sent.

const form = document.getElementById("upload");
const zone = form.querySelector(".drop-zone");
const input = zone.querySelector("input");

function checkSize() {
  const limit = Number(form.dataset.maxBytes);
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > limit ? `These files are over the limit of ${limit / 1e6} MB.` : "");
  input.reportValidity();
}

input.addEventListener("change", checkSize);
zone.addEventListener("dragleave", () => zone.classList.remove("over"));
zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  input.files = event.dataTransfer.files;
  checkSize();
});

const button = form.querySelector("button");
const title = button.textContent;
form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: title }));
