// The items that a curator has claimed: the one on show, and the next ones, which are already here.

import { call } from "../api.js";

const SIZE = 4;
const MAX_WITHOUT = 1000;

export class Hand {
  cases = [];
  #without = [];
  #asked = 0;

  constructor({ api, queue, ground }) {
    this.request = (body) => call("POST", `${api}queue/${location.search}`, { queue, ground, ...body });
  }

  get current() {
    return this.cases[0];
  }

  // The server's reply, or null if the hand has changed while it was on its way.
  async fill() {
    const asked = ++this.#asked;
    const holding = this.cases.slice(0, SIZE).map((one) => one.item.id);
    const reply = await this.request({ count: SIZE, holding, without: this.#without.slice(-MAX_WITHOUT) });
    if (asked !== this.#asked) return null;
    // The answers on show stay as they are, so that a decision says which ones it saw.
    const { current } = this;
    const fresh = reply.cases.find((one) => one.item.id === current?.item.id);
    if (fresh) current.precedents = fresh.precedents;
    this.cases = [current, ...reply.cases.filter((one) => one !== fresh)].filter(Boolean);
    return reply;
  }

  moveOn() {
    this.#asked++;
    this.#without.push(this.cases.shift().item.id);
  }

  putFirst(shown) {
    this.#asked++;
    this.#without = this.#without.filter((id) => id !== shown.item.id);
    this.cases = [shown, ...this.cases.filter((one) => one.item.id !== shown.item.id)];
  }

  startAgain() {
    this.#without = [];
  }
}
