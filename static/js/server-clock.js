// The time by the server's clock, since a device's own may be wrong by any amount.

let lastReading = null;

// `now` is the server's time in milliseconds, from a request that began at `askedAt` by
// `performance.now()`. Counting from then errs on the late side, which the server corrects.
export function setServerTime(now, askedAt) {
  lastReading = { now, steady: askedAt, wall: Date.now() - (performance.now() - askedAt) };
}

export function serverTime() {
  const { now, steady, wall } = lastReading;
  // The steady clock stops while a laptop sleeps, and the other can be set back.
  return Math.round(now + Math.max(performance.now() - steady, Date.now() - wall));
}
