// The items that a curator has claimed: the one on show, and the next ones, which are already here.

import { ApiError, call } from "../api.js";

const SIZE = 6;
const MAX_WITHOUT = 1000;

// The id of what a decision on this case would overrule, or 0.
export const toReplace = ({ decision, request }) => Math.max(decision?.id ?? 0, request?.id ?? 0);

export class Hand {
  cases = [];
  #without = [];

  constructor({ api, member, queue, ground }) {
    this.read = (id) => call("GET", `${api}gold/${id}/`);
    this.request = (body) => call("POST", `${api}queue/${location.search}`, { member, queue, ground, whole: true, ...body });
  }

  get current() {
    return this.cases[0];
  }

  async fill() {
    const holding = this.cases.slice(0, SIZE).map((one) => one.item.id);
    // Counting is slow in a large project, so it is done only as the queue opens and runs out.
    const reply = await this.request({ count: SIZE, holding, count_hidden: !holding.length, without: this.#without.slice(-MAX_WITHOUT) });
    // The answers on show stay as they are, so that a decision says which ones it saw.
    const { current } = this;
    const fresh = reply.cases.find((one) => one.item.id === current?.item.id);
    const next = reply.cases.filter((one) => one !== fresh && !this.#without.includes(one.item.id));
    this.cases = current ? [current, ...next] : next;
    // An item that the server did not give back has gone to someone else, or been dealt with.
    if (holding.includes(current?.item.id)) this.#compare(current, fresh ?? (await this.#look(current)));
    return reply;
  }

  #look(shown) {
    return this.read(shown.item.id).catch((error) => {
      if (error instanceof ApiError && [404, 409].includes(error.status)) return null;
      throw error;
    });
  }

  #compare(shown, now) {
    if (now) Object.assign(shown, { precedents: now.precedents, held_by: now.held_by });
    shown.outdated = !now || toReplace(now) !== toReplace(shown) || now.revision !== shown.revision;
    shown.overtakenBy = now && toReplace(now) > toReplace(shown) ? [now.decision, now.request].find((one) => one?.id === toReplace(now)) : null;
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
