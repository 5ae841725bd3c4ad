// From a key event to the shortcut that was meant, on any keyboard layout.

// Keys that do the same as one which a layout has only where the digits are: Czech "+", Belgian "!".
const STAND_INS = { "=": "+", "*": "!" };
// Above the digits 0 to 9. Software that types for someone may send them without Shift.
const US_SIGNS = ")!@#$%^&*(";

// A digit, a small letter, a sign, or a name such as "Enter". It is "" for a key that an input method took.
export function keyOf(event) {
  if (isComposing(event)) return "";
  // Czech, Belgian and French layouts need Shift for digits, so the top row counts without it.
  const place = event.code.match(/^Digit(\d)$/)?.[1];
  const shifted = event.shiftKey || event.altKey || event.getModifierState("AltGraph") || event.key === US_SIGNS[place];
  const digit = !shifted && place;
  // Russian, Greek and Arabic layouts have no Latin letters, so the one printed on the key counts.
  const latin = /^[^\p{Script=Latin}\P{L}]+$|^\p{M}$/u.test(event.key) && event.code.match(/^Key([A-Z])$/)?.[1];
  const key = digit || latin || event.key;
  return STAND_INS[key] ?? (key.length === 1 ? key.toLowerCase() : key);
}

// Whether the key belongs to an input method. Safari ends the word first, and then sends its Enter with the code 229.
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

const passedKeys = new WeakMap();

// Lets the keys for which `isPassed(event)` is true stay shortcuts while this field has the focus.
export function passKeys(field, isPassed) {
  passedKeys.set(field, isPassed);
}

// False while someone types in a field, reads a dialog that `within` is not in, or uses a shortcut of the browser's.
export function isShortcut(event, within = null) {
  if (!event.key || isComposing(event)) return false;
  const modified = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  const typing = event.target.closest?.("input, textarea, select") && !passedKeys.get(event.target)?.(event);
  const covered = [...document.querySelectorAll("dialog[open]")].some((dialog) => !dialog.contains(within));
  return !modified && !typing && !covered;
}
