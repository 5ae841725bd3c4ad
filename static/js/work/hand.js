// The items that the server holds for this person, and all the traffic that changes them.
// Requests go one at a time and in order, so the latest reply is always the truth.

import { ApiError, call } from "../api.js";
import { Outbox } from "./outbox.js";

const AHEAD = 5;
const MAX_AHEAD = 10;
// Well inside the server's 15 minutes.
const RENEW_MS = 4 * 60_000;
const LOOK_AGAIN_MS = 30_000;
const MAX_RETRY_MS = 10_000;

export class Hand {
  // Whether the server has said what it holds since the last answer; and why not, if it is failing.
  known = false;
  trouble = null;
  #held = [];
  #done = new Set();
  // Entries of this page that have not been tried yet. Any other's reply may be an old one again.
  #untried = new Set();
  #wantRefresh = true;
  #refreshedAt = 0;
  #busy = false;
  #failures = 0;
  #timer;

  constructor({ api, member, outbox, version, progress }, { onChange, onSaved, onElsewhere }) {
    Object.assign(this, { api, member, version, progress, onChange, onSaved });
    this.latestVersion = version;
    this.outbox = new Outbox(outbox);
    this.outbox.waiting.forEach((entry) => this.#noteDone(entry));
    this.outbox.watch((entry) => {
      if (entry && !entry.refusal && this.#noteDone(entry)) onElsewhere(entry);
      // If that tab is closed before it has sent it, this one will.
      if (!this.#busy) this.#later(2000);
      onChange();
    });
  }

  start() {
    // Holds are renewed only while someone is there, so a page left open gives its items back.
    const present = () => !document.hidden && Date.now() - this.#refreshedAt > RENEW_MS && !this.#wantRefresh && this.refresh();
    for (const type of ["keydown", "pointermove", "pointerdown", "visibilitychange"]) document.addEventListener(type, present, { passive: true });
    for (const type of ["online", "focus"]) addEventListener(type, () => this.trouble && this.send());
    addEventListener("beforeunload", (event) => this.outbox.fragile && event.preventDefault());
    addEventListener("pagehide", () => this.trouble || this.#leave());
    addEventListener("pageshow", (event) => event.persisted && this.refresh());
    setInterval(() => !document.hidden && this.known && !this.items.length && this.refresh(), LOOK_AGAIN_MS);
    this.send();
  }

  get items() {
    return this.#held.filter((served) => !this.#done.has(served.assignment));
  }

  // `path` is answers, skips or my-flags. An entry `counts` if it adds to the number answered.
  queue(path, served, body, { counts = false } = {}) {
    const entry = this.outbox.add({ path, served, counts, body: { ...body, item: served.item.id, assignment: served.assignment, version: this.version } });
    if (this.#noteDone(entry)) this.known = false;
    this.#untried.add(entry.key);
    // After the next item has been painted.
    if (!this.trouble) this.#later(0);
    return entry;
  }

  refresh() {
    this.#wantRefresh = true;
    this.send();
  }

  async send() {
    if (this.#busy) return;
    this.#busy = true;
    clearTimeout(this.#timer);
    try {
      // With nothing to show, items come first: a save that keeps failing must not stop the work.
      if (!this.#refreshedAt) await this.#refresh();
      for (let entry; (entry = this.outbox.waiting[0]) || this.#wantRefresh; ) {
        await (entry ? this.#deliver(entry) : this.#refresh());
        this.trouble = null;
        this.#failures = 0;
        this.onChange();
      }
      this.trouble = null;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.trouble = error;
      this.#later(Math.min(500 * 2 ** this.#failures++, MAX_RETRY_MS));
    } finally {
      this.#busy = false;
      this.onChange();
    }
  }

  #later(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), milliseconds);
  }

  #noteDone(entry) {
    return entry.path !== "my-flags" && this.#done.add(entry.served.assignment);
  }

  // The server still counts the items whose answers are on their way.
  get #ahead() {
    return Math.min(AHEAD + Math.max(this.outbox.waiting.length - 1, 0), MAX_AHEAD);
  }

  #post(entry, { ahead = this.#ahead, keepalive } = {}) {
    return call("POST", `${this.api}${entry.path}/`, { ...entry.body, key: entry.key, member: this.member, ahead }, { keepalive });
  }

  // The item on the screen stays held, for someone who only went to look at the codebook.
  #leave() {
    this.#sendOnLeaving();
    const assignments = this.items.slice(1).map((served) => served.assignment);
    if (assignments.length) call("POST", `${this.api}returns/`, { member: this.member, assignments }, { keepalive: true }).catch(() => {});
  }

  // The last answers of the day should not have to wait for tomorrow. They stay in the outbox, and
  // only each item's first is sent, since these requests can overtake each other.
  #sendOnLeaving() {
    const answers = this.outbox.waiting.filter((entry) => entry.path !== "my-flags");
    for (const entry of answers) {
      const first = answers.find((other) => other.served.assignment === entry.served.assignment);
      if (entry === first) this.#post(entry, { ahead: 0, keepalive: true }).catch(() => {});
    }
  }

  async #deliver(entry) {
    const fresh = this.#untried.delete(entry.key);
    let reply;
    try {
      reply = await this.#post(entry);
    } catch (error) {
      if (error.status !== 400 && error.status !== 413) throw error;
      this.outbox.put({ ...entry, refusal: error.message });
      this.#wantRefresh = true;
      return;
    }
    // A hotel's sign-in page, say, answers 200 to anything.
    if (!reply) throw new ApiError(0, "The server cannot be reached.");
    this.outbox.remove(entry);
    if (entry.path === "my-flags") return;
    this.latestVersion = Math.max(this.latestVersion, reply.version);
    this.progress.left = Math.max(0, this.progress.left - (this.progress.more ? 0 : reply.answered - this.progress.answered));
    this.progress.answered = reply.answered;
    if (reply.feedback) this.progress.training = reply.feedback.round;
    if (fresh) this.#held = reply.next ? [reply.next, ...reply.ahead] : [];
    this.#wantRefresh ||= !fresh || !this.items.length || entry.path === "skips";
    this.onSaved(entry, reply);
  }

  async #refresh() {
    const waiting = new Set(this.outbox.waiting.map((entry) => entry.served.assignment));
    const settled = [...this.#done].filter((assignment) => !waiting.has(assignment));
    const reply = await call("POST", `${this.api}next/`, { member: this.member, ahead: this.#ahead });
    for (const assignment of settled) this.#done.delete(assignment);
    const { ahead = [], ...first } = reply ?? {};
    this.#held = reply ? [first, ...ahead] : [];
    this.#refreshedAt = Date.now();
    this.onChange();
    this.progress = (await call("GET", `${this.api}my-progress/`)) ?? this.progress;
    this.latestVersion = Math.max(this.latestVersion, this.progress.version);
    this.#wantRefresh = false;
    this.known = !this.outbox.waiting.length;
  }
}
