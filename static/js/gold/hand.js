// The items that a curator has claimed: the one on show, and the next ones, which are already here.

import { call } from "../api.js";

const SIZE = 6;
const MAX_WITHOUT = 1000;

export class Hand {
  cases = [];
  #without = [];

  constructor({ api, member, queue, ground }) {
    this.request = (body) => call("POST", `${api}queue/${location.search}`, { member, queue, ground, ...body });
  }

  get current() {
    return this.cases[0];
  }

  async fill() {
    const holding = this.cases.slice(0, SIZE).map((one) => one.item.id);
    const reply = await this.request({ count: SIZE, holding, without: this.#without.slice(-MAX_WITHOUT) });
    // The answers on show stay as they are, so that a decision says which ones it saw.
    const { current } = this;
    const fresh = reply.cases.find((one) => one.item.id === current?.item.id);
    if (fresh) current.precedents = fresh.precedents;
    const next = reply.cases.filter((one) => one !== fresh && !this.#without.includes(one.item.id));
    this.cases = current ? [current, ...next] : next;
    return reply;
  }

  moveOn() {
    this.#without.push(this.cases.shift().item.id);
  }

  putFirst(shown) {
    this.#without = this.#without.filter((id) => id !== shown.item.id);
    this.cases = [shown, ...this.cases.filter((one) => one.item.id !== shown.item.id)];
  }

  startAgain() {
    this.#without = [];
  }
}
