// Keeps the second half of a double press or double click away from an item that has only just come.
// Any other key or click works at once, so whoever reads and answers quickly never waits.

// Nobody reads an item this fast.
const READING_MS = 300;
// The longest pause that systems count as a double click by default.
const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 12;

let lastKey = null;
let lastClick = null;
let secondClick = null;
let guardedAt = -Infinity;
let isHarmless;

// Call it on showing the next item, or on moving the focus to it. For a moment the key or click
// that came last is then ignored, before any listener of the page hears of it. A key for
// which `harmless(event)` is true gets through all the same.
export function ignoreSecondPress({ harmless } = {}) {
  [guardedAt, isHarmless] = [performance.now(), harmless];
}

// Whether this click is the second of a double click. The first may have been on the page before.
export function isSecondClick(event) {
  return event === secondClick;
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("keydown", (event) => {
  if (event.key === "Shift") return;
  const key = `${event.shiftKey} ${event.code || event.key}`;
  const again = key === lastKey && event.timeStamp - guardedAt < READING_MS;
  // A run of presses, as when hurrying forward through earlier items, stops at the new item.
  guardedAt = again ? event.timeStamp : -Infinity;
  [lastKey, lastClick] = [key, null];
  if (again && !isHarmless?.(event)) swallow(event);
}, true);

addEventListener("click", (event) => {
  // A click that a key or a script made has no place, and no count.
  const near = !lastClick || Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < SAME_PLACE_PX;
  const same = event.detail ? near && Boolean(lastClick) : event.target === lastClick?.target;
  if (near && event.detail === 2) secondClick = event;
  lastClick = event;
  if (same && event.timeStamp - guardedAt < (isSecondClick(event) ? DOUBLE_CLICK_MS : READING_MS)) return swallow(event);
  if (event.detail) [lastKey, guardedAt] = [null, -Infinity];
}, true);
