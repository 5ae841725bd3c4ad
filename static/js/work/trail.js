// What this person has answered or skipped, newest first, for going back.

import { call } from "../api.js";

export class Trail {
  #visits = [];

  constructor(api) {
    this.older = `${api}my-answers/?limit=20`;
  }

  find(assignment) {
    return this.#visits.find((visit) => visit.assignment === assignment);
  }

  // `labels` is null for a skip. A revised answer keeps its place.
  record(served, labels) {
    const known = this.find(served.assignment);
    if (known) known.labels = labels ?? known.labels;
    else if (!served.training) this.#visits.unshift({ ...served, labels });
  }

  // The visit before this one, or the last of all. It is fetched if it was before this page.
  async before(visit) {
    const at = visit ? this.#visits.indexOf(this.find(visit.assignment)) + 1 : 0;
    while (at >= this.#visits.length && this.older) {
      const page = await call("GET", this.older);
      this.older = page.next && this.older.split("?")[0] + new URL(page.next).search;
      this.#visits.push(...page.results.filter((one) => one.open && !this.find(one.assignment)));
    }
    return this.#visits[at];
  }

  after(visit) {
    return this.#visits[this.#visits.indexOf(this.find(visit.assignment)) - 1];
  }
}
