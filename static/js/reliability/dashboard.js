// Keeps the dashboard up to date without closing the tables that the reader has opened.

const filters = document.getElementById("filters");
document.getElementById("show-filters").addEventListener("click", ({ currentTarget }) => {
  filters.hidden = !filters.hidden;
  currentTarget.ariaExpanded = String(!filters.hidden);
});

async function update() {
  const shown = document.getElementById("report");
  const reply = await fetch(location.href, { headers: { "X-Report-Shown": shown.dataset.stamp } });
  if (reply.redirected) return location.assign(reply.url);
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.getElementById("report");
  // Replacing the text would drop a selection that someone is about to copy.
  if (fresh && !getSelection().isCollapsed && shown.contains(getSelection().anchorNode)) return;
  document.getElementById("status").replaceWith(page.getElementById("status"));
  if (fresh) replace(shown, fresh);
}

function replace(shown, fresh) {
  const place = (root) => [...root.querySelectorAll("a, summary, button, .scroll")];
  const focused = place(shown).indexOf(document.activeElement);
  const scrolled = [...shown.querySelectorAll("section[id]")].map((section) => [
    section.id,
    section.querySelector("details")?.open,
    [...section.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]),
  ]);
  shown.replaceWith(fresh);
  for (const [id, open, offsets] of scrolled) {
    const section = document.getElementById(id);
    if (!section) continue;
    section.querySelector("details")?.toggleAttribute("open", open);
    section.querySelectorAll(".scroll").forEach((box, n) => box.scrollTo(...(offsets[n] ?? [0, 0])));
  }
  place(fresh)[focused]?.focus({ preventScroll: true });
}

async function keepUp() {
  try {
    if (!document.hidden) await update();
  } catch {
    document.getElementById("status").textContent = "The server cannot be reached, so these figures may be old.";
  }
  setTimeout(keepUp, 1500);
}

// A page that refuses its filters has no figures.
if (document.getElementById("report")) setTimeout(keepUp, 700);
