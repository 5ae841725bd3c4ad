// A screen's traffic: it sends what is in the outbox, and then fetches items if they are wanted.
// Requests go one at a time and in order, so the latest reply is always the truth.

import { ApiError } from "../api.js";
import { Outbox } from "./outbox.js";

const MAX_RETRY_MS = 10_000;

// Sending it again would not help. While someone else is signed in, it waits for its author.
const isRefusal = ({ status, body }) => [400, 409, 413].includes(status) && !body?.fields?.member;

export class Sender {
  // Those of this page, by their outbox's prefix.
  static running = new Map();
  // Why the last request failed, until one gets through.
  trouble = null;
  wantsItems = true;
  #running = null;
  #failures = 0;
  #timer;

  // `post(entry)` gives the server's reply.
  constructor(outbox, { post, fetchItems, itemsFirst, onSaved, onChange }) {
    Object.assign(this, { outbox: new Outbox(outbox), post, fetchItems, itemsFirst, onSaved, onChange });
    Sender.running.set(outbox, this);
    for (const type of ["online", "focus"]) addEventListener(type, () => this.trouble && this.send());
    addEventListener("beforeunload", (event) => this.outbox.fragile && event.preventDefault());
  }

  get idle() {
    return !this.#running && !this.trouble;
  }

  add(fields) {
    // After the next item has been painted.
    if (!this.trouble) this.sendIn(0);
    return this.outbox.add(fields);
  }

  refresh() {
    this.wantsItems = true;
    this.send();
  }

  sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), milliseconds);
  }

  // Settles when all is done, or there is trouble. It then tries again by itself.
  send() {
    return (this.#running ??= this.#sendAll().finally(() => {
      this.#running = null;
      this.onChange();
    }));
  }

  async #sendAll() {
    clearTimeout(this.#timer);
    try {
      if (this.itemsFirst?.()) await this.#fetch();
      for (let entry; (entry = this.outbox.waiting[0]) || this.wantsItems; this.onChange()) {
        await (entry ? this.#deliver(entry) : this.#fetch());
        this.trouble = null;
        this.#failures = 0;
      }
      this.trouble = null;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.trouble = error;
      this.sendIn(Math.min(500 * 2 ** this.#failures++, MAX_RETRY_MS));
    }
  }

  async #deliver(entry) {
    let reply;
    try {
      reply = await this.post(entry);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.outbox.put({ ...entry, refusal: error.message });
      this.wantsItems = true;
      return;
    }
    // A hotel's sign-in page, say, answers 200 to anything.
    if (!reply) throw new ApiError(0, "The server cannot be reached.");
    this.outbox.remove(entry);
    this.onSaved(entry, reply);
  }

  async #fetch() {
    // Cleared beforehand, so that a wish that comes meanwhile is kept.
    this.wantsItems = false;
    await this.fetchItems().catch((error) => {
      this.wantsItems = true;
      throw error;
    });
  }
}
