// Menus are <details class="menu">, which open by click, Enter or Space. This adds the arrow keys and Escape,
// and closes a menu when the pointer or the focus goes elsewhere.

function closeOthers({ target }) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
}

function pressKey(event) {
  const menu = event.target.closest?.("details.menu");
  if (!menu) return;
  const summary = menu.querySelector("summary");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  // Pages with shortcuts must not take a key that works the menu for an answer or a decision.
  if (menu.open || step || ["Enter", " "].includes(event.key)) event.stopPropagation();
  if (event.key === "Escape" && menu.open) {
    menu.open = false;
    summary.focus();
  } else if (step) {
    event.preventDefault();
    menu.open = true;
    const stops = [summary, ...menu.querySelectorAll("a, button")];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  }
}

document.addEventListener("click", closeOthers);
document.addEventListener("focusin", closeOthers);
addEventListener("keydown", pressKey, { capture: true });
// The Back button would bring a page back with the menu open by which it was left.
addEventListener("pagehide", () => closeOthers({ target: null }));
