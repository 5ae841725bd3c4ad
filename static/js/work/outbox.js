// What has been answered but not yet stored by the server. It outlives the page.
//
// Each entry has a storage key of its own, so two tabs never overwrite each other. Both may send
// the same entry; its key makes the server store it once.

import { serverTime } from "../server-clock.js";

// As `Member.storage_key` makes them.
const PREFIX = /^(outbox|decisions):\d+:\d+:/;

// What to post for an entry. One without a time of the server's is dated by its age on this device.
export function requestFor({ body, key, givenAt, order }, member) {
  return { ...body, key, member, given_at: givenAt ?? Math.max(0, serverTime() - Math.max(0, Date.now() - order)) };
}

export class Outbox {
  // For a browser whose storage is full or turned off.
  #unstored = new Map();
  #last = 0;

  constructor(prefix) {
    this.prefix = prefix;
  }

  // Those in this browser that hold something, whoever they belong to.
  static all() {
    const prefixes = attempt(() => Object.keys(localStorage).map((name) => name.match(PREFIX)?.[0]).filter(Boolean));
    return [...new Set(prefixes)].map((prefix) => new Outbox(prefix));
  }

  // Oldest first.
  get entries() {
    const stored = attempt(() => Object.keys(localStorage).filter((name) => name.startsWith(this.prefix))
      .map((name) => JSON.parse(localStorage.getItem(name))).filter((entry) => entry && !this.#unstored.has(entry.key)));
    return [...(stored ?? []), ...this.#unstored.values()].sort((a, b) => a.order - b.order);
  }

  get waiting() {
    return this.entries.filter((entry) => !entry.refusal);
  }

  get fragile() {
    return this.#unstored.size > 0;
  }

  add(fields) {
    // Never earlier than a waiting entry, even if the clock has been set back.
    this.#last = Math.max(Date.now(), this.#last + 1, (this.entries.at(-1)?.order ?? 0) + 1);
    const key = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
    return this.put({ ...fields, key, order: this.#last });
  }

  put(entry) {
    const stored = attempt(() => (localStorage.setItem(this.prefix + entry.key, JSON.stringify(entry)), true));
    if (!stored) this.#unstored.set(entry.key, entry);
    return entry;
  }

  remove(entry) {
    this.#unstored.delete(entry.key);
    attempt(() => localStorage.removeItem(this.prefix + entry.key));
  }

  // Calls back with each entry that another tab adds, and with null for any other change.
  watch(listener) {
    addEventListener("storage", (event) => event.key?.startsWith(this.prefix) && listener(JSON.parse(event.newValue)));
  }
}

// The half-filled form of the item that was shown when this tab left the screen.
export class Drafts {
  constructor(prefix) {
    this.name = `draft:${prefix}`;
  }

  keep(task, answer) {
    attempt(() => sessionStorage.setItem(this.name, JSON.stringify({ task, answer })));
  }

  // It can be taken once.
  take(task) {
    const kept = (this.kept ??= attempt(() => JSON.parse(sessionStorage.getItem(this.name))) ?? {});
    if (kept.task !== task) return null;
    this.kept = {};
    attempt(() => sessionStorage.removeItem(this.name));
    return kept.answer;
  }
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
