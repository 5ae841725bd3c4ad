// The items that the server holds for this person, and the requests that change them.

import { call } from "../api.js";
import { serverTime, setServerTime } from "../server-clock.js";
import { requestFor } from "./outbox.js";
import { Sender } from "./sender.js";

const AHEAD = 5;
const MAX_AHEAD = 10;
// Well inside the server's 15 minutes.
const RENEW_MS = 4 * 60_000;
const LOOK_AGAIN_MS = 30_000;

// Whether this person has answered the item, and is asked questions that were added since.
export const isFollowUp = ({ ask, answers }) => Boolean(ask) && Object.keys(answers ?? {}).length > 0;
// A follow-up has the assignment of the first answer.
export const taskOf = ({ assignment, ask }) => `${assignment} ${ask ?? ""}`;

export class Hand {
  // Whether the server has said what it holds since the last answer.
  known = false;
  #held = [];
  #done = new Set();
  // How often each entry of this page has been sent. Only the first reply is sure to be a new one.
  #tries = new Map();
  #refreshedAt = 0;
  #lastGivenAt = 0;

  constructor({ api, member, outbox, version, progress }, { onChange, onSaved, onElsewhere }) {
    Object.assign(this, { api, member, version, progress, onChange, onSaved });
    this.latestVersion = version;
    setServerTime(progress.now, 0);
    this.sender = new Sender(outbox, {
      post: (entry) => this.#post(entry),
      fetchItems: () => this.#refresh(),
      // With nothing to show, a save that keeps failing must not stop the work.
      itemsFirst: () => !this.#refreshedAt,
      onSaved: (entry, reply) => this.#saved(entry, reply),
      onChange,
    });
    this.outbox = this.sender.outbox;
    this.outbox.waiting.forEach((entry) => this.#noteDone(entry));
    this.outbox.watch((entry) => {
      if (entry && !entry.refusal && this.#noteDone(entry)) onElsewhere(entry);
      // If that tab is closed before it has sent it, this one will.
      if (this.sender.idle) this.sender.sendIn(2000);
      onChange();
    });
  }

  start() {
    const { sender } = this;
    // Holds are renewed only while someone is there, so a page left open gives its items back.
    const present = () => !document.hidden && Math.abs(Date.now() - this.#refreshedAt) > RENEW_MS && sender.idle && sender.refresh();
    for (const type of ["keydown", "pointermove", "pointerdown", "visibilitychange"]) document.addEventListener(type, present, { passive: true });
    addEventListener("pagehide", () => sender.trouble || this.#leave());
    addEventListener("pageshow", (event) => event.persisted && sender.refresh());
    setInterval(() => !document.hidden && this.known && !this.items.length && sender.refresh(), LOOK_AGAIN_MS);
    sender.send();
  }

  get items() {
    return this.#held.filter((served) => !this.#done.has(taskOf(served)));
  }

  // `path` is answers, skips or my-flags. An entry `counts` if it adds to the number answered.
  queue(path, served, body, { counts = false } = {}) {
    const givenAt = (this.#lastGivenAt = Math.max(serverTime(), this.#lastGivenAt + 1));
    const entry = this.sender.add({ path, served, counts, givenAt, body: { ...body, item: served.item.id, assignment: served.assignment, version: this.version } });
    if (this.#noteDone(entry)) this.known = false;
    this.#tries.set(entry.key, 0);
    return entry;
  }

  #noteDone(entry) {
    return entry.path !== "my-flags" && this.#done.add(taskOf(entry.served));
  }

  // The server still counts the items whose answers are on their way.
  get #ahead() {
    return Math.min(AHEAD + Math.max(this.outbox.waiting.length - 1, 0), MAX_AHEAD);
  }

  #post(entry, { ahead = this.#ahead, keepalive } = {}) {
    if (this.#tries.has(entry.key)) this.#tries.set(entry.key, this.#tries.get(entry.key) + 1);
    return call("POST", `${this.api}${entry.path}/`, { ...requestFor(entry, this.member), ahead }, { keepalive });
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

  #saved(entry, reply) {
    const fresh = this.#tries.get(entry.key) === 1;
    this.#tries.delete(entry.key);
    if (entry.path === "my-flags") return;
    this.latestVersion = Math.max(this.latestVersion, reply.version);
    const wasDue = isFollowUp(entry.served) && this.#held.some((served) => taskOf(served) === taskOf(entry.served));
    const fewer = wasDue ? 1 : reply.answered - this.progress.answered;
    this.progress.left = Math.max(0, this.progress.left - (this.progress.more ? 0 : fewer));
    this.progress.answered = reply.answered;
    if (entry.served.pilot && this.progress.pilot) this.progress.pilot.answered += fewer;
    if (reply.feedback) this.progress.training = reply.feedback.round;
    if (fresh) this.#held = reply.next ? [reply.next, ...reply.ahead] : [];
    this.sender.wantsItems ||= !fresh || !this.items.length || entry.path === "skips";
    this.onSaved(entry, reply);
  }

  async #refresh() {
    const waiting = new Set(this.outbox.waiting.map((entry) => taskOf(entry.served)));
    const settled = [...this.#done].filter((task) => !waiting.has(task));
    const reply = await call("POST", `${this.api}next/`, { member: this.member, ahead: this.#ahead });
    for (const task of settled) this.#done.delete(task);
    const { ahead = [], ...first } = reply ?? {};
    this.#held = reply ? [first, ...ahead] : [];
    this.#refreshedAt = Date.now();
    this.onChange();
    const askedAt = performance.now();
    const progress = await call("GET", `${this.api}my-progress/`);
    if (progress) setServerTime((this.progress = progress).now, askedAt);
    this.latestVersion = Math.max(this.latestVersion, this.progress.version);
    this.known = this.outbox.waiting.every((entry) => entry.path === "my-flags");
  }
}
