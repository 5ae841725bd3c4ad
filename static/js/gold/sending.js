// Sends decisions behind the screen, one at a time and in order. They outlive a reload.

import { ApiError, call } from "../api.js";
import { Outbox } from "../work/outbox.js";

const REFUSED = [400, 409, 413];

export class Sender {
  trouble = null;
  #running = null;

  constructor({ api, outbox }, { onSaved, onChange }) {
    Object.assign(this, { api, onSaved, onChange, outbox: new Outbox(outbox) });
    addEventListener("beforeunload", (event) => this.outbox.fragile && event.preventDefault());
  }

  // Settles when all are sent, or the server cannot be reached.
  send() {
    return (this.#running ??= this.#sendAll().finally(() => (this.#running = null)));
  }

  async #sendAll() {
    try {
      for (let entry; (entry = this.outbox.waiting[0]); this.onChange()) await this.#deliver(entry);
      this.trouble = null;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.trouble = error;
    }
    this.onChange();
  }

  async #deliver(entry) {
    try {
      const decision = await call("POST", `${this.api}decisions/`, { ...entry.body, key: entry.key });
      if (!decision) throw new ApiError(0, "The server cannot be reached.");
      this.outbox.remove(entry);
      this.onSaved(decision);
    } catch (error) {
      if (!REFUSED.includes(error.status)) throw error;
      this.outbox.put({ ...entry, refusal: error.message });
    }
  }
}
