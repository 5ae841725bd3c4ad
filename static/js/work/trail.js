// What this person has answered or skipped, newest first, for going back.

import { call } from "../api.js";
import { answerIn } from "../questions/answer-text.js";

// A row of `my-answers/` as an item to go back to. Whoever answered more than is asked now may change it all.
export function visitOf(row) {
  const answer = answerIn(row);
  return { ...row, answer, ask: Object.keys(answer ?? {}).every((name) => row.ask?.includes(name)) ? row.ask : undefined };
}

export class Trail {
  #visits = [];

  constructor(api) {
    this.older = `${api}my-answers/?limit=20`;
  }

  find(assignment) {
    return this.#visits.find((visit) => visit.assignment === assignment);
  }

  // `answer` is null for a skip. A revised answer keeps its place, and a follow-up is a new visit.
  record(served, answer) {
    const known = this.find(served.assignment);
    if (known && `${known.ask}` === `${served.ask}`) known.answer = answer ?? known.answer;
    else if (!served.training) this.#visits = [{ ...served, answer }, ...this.#visits.filter((visit) => visit !== known)];
  }

  // The visit before this one, or the last of all. It is fetched if it was before this page.
  async before(visit) {
    const at = visit ? this.#visits.indexOf(this.find(visit.assignment)) + 1 : 0;
    while (at >= this.#visits.length && this.older) {
      const page = await call("GET", this.older);
      this.older = page.next && this.older.split("?")[0] + new URL(page.next).search;
      this.#visits.push(...page.results.filter((one) => one.open && !this.find(one.assignment)).map(visitOf));
    }
    return this.#visits[at];
  }

  after(visit) {
    return this.#visits[this.#visits.indexOf(this.find(visit.assignment)) - 1];
  }
}
