// The curator's field for passages. Its own passages are the gold, and each distinct passage of the
// annotators is an offer: in gold, open, or dropped.

import { element } from "../dom.js";
import { areRivals, inOrder, joined, placeOf } from "./edits.js";
import { PassageField } from "./field.js";
import { Marking } from "./marking.js";
import { toolButton } from "./panel.js";
import { overlap } from "./text.js";

// For a codebook whose labels have taken the spare letters.
const LAST_KEYS = ["-", "'", "\\"];

export function startReview({ free_keys: free }) {
  const [take, drop, join] = [...free, ...LAST_KEYS];
  const marking = new Marking((container, question, owner, options) => new ReviewField(container, question, owner, options, { take, drop, join }));
  return Object.assign(marking, { keys: { take, drop, join } });
}

class ReviewField extends PassageField {
  // The offer that the keys act on.
  current = null;
  #offers = [];
  #byPlace = new Map();
  #given = [];
  #sorted = null;

  constructor(container, question, marking, options, keys) {
    super(container, question, marking, options);
    // Whoever has turned to another place is first shown the offer again.
    const onOffer = (act) => () => (this.active || (this.selection && !overlap(this.selection, this.current)) ? this.open(this.current) : act());
    this.actions = {
      // Its ends may have been moved first.
      [keys.take]: onOffer(() => this.#take({ ...this.current, ...this.selection }, [this.current])),
      [keys.drop]: onOffer(() => this.#drop([this.current])),
      [keys.join]: onOffer(() => this.#join()),
    };
    this.bulk = { [`Shift+${keys.take}`]: () => this.#takeRest(), [`Shift+${keys.drop}`]: () => this.#drop(this.#open) };
    const button = (title, key, act) => toolButton(title, key, () => (marking.form.goTo(question.name), act()));
    const shifted = (key) => /[a-z]/.test(key) && `⇧${key.toUpperCase()}`;
    this.buttons = [
      ...["Take", "Drop", "Join"].map((title) => button(title, keys[title.toLowerCase()], this.actions[keys[title.toLowerCase()]])),
      button("Take the rest", shifted(keys.take), this.bulk[`Shift+${keys.take}`]),
      button("Drop the rest", shifted(keys.drop), this.bulk[`Shift+${keys.drop}`]),
    ];
    this.tally = element("p", { class: "small muted" });
    this.offer = element("div", { class: "passage-offer", role: "status" });
    this.choices = element("div", { class: "passage-tools" }, this.buttons);
    container.prepend(element("div", { class: "passage-review" }, this.tally, this.offer, this.choices));
  }

  get value() {
    if (this.#open.length) return null;
    // Whoever drops every passage has decided that there is nothing to mark.
    const isEmptied = super.isBlank && this.#offers.length > 0 && this.question.none_key;
    return isEmptied ? [] : super.value;
  }

  get isBlank() {
    return super.isBlank && !this.#open.length;
  }

  get missing() {
    const { length } = this.#open;
    return length ? `${length} passage${length > 1 ? "s are" : " is"} still to be taken or dropped.` : super.missing;
  }

  get opened() {
    return this.active ?? (this.selection ? null : this.current);
  }

  get advice() {
    return this.current ? "A label takes it under that label. Select words to mark a passage of your own." : super.advice;
  }

  get stops() {
    return inOrder([...this.state.passages, ...this.#outside]);
  }

  get marks() {
    const open = new Set(this.#open);
    const look = (offer) => `${open.has(offer) ? "offered" : "dropped"} ${offer === this.opened ? "current" : ""}`;
    return [...super.marks, ...this.#outside.map((offer) => this.markOf(offer, look(offer), this.#tagOfOffer(offer)))];
  }

  tagOf(passage) {
    return `✓ ${super.tagOf(passage)}`;
  }

  reset() {
    super.reset();
    [this.#offers, this.#byPlace, this.#given, this.current] = [[], new Map(), [], null];
  }

  // Lays the answers under the text. Without gold so far, the passages that everyone marked are gold.
  compare(given, { hasGold }) {
    const lists = given.filter(({ value }) => Array.isArray(value));
    for (const answer of lists) {
      for (const { note, ...passage } of this.stateOf(answer.value).passages) {
        if (!this.#byPlace.has(placeOf(passage))) this.#byPlace.set(placeOf(passage), { ...passage, note: "", by: [], notes: [] });
        const offer = this.#byPlace.get(placeOf(passage));
        offer.by.push(answer);
        if (note) offer.notes.push({ note, annotator: answer.annotator });
      }
    }
    [this.#given, this.#offers] = [given, inOrder(this.#byPlace.values())];
    const shared = this.#offers.filter((offer) => offer.by.length === Math.max(lists.length, Math.min(given.length, 2)));
    const isUnanimous = given.length > 0 && given.every(({ value }) => `${value}` === `${given[0].value}`) && !this.#offers.length;
    const start = hasGold ? this.state : isUnanimous ? this.stateOf(given[0].value) : { passages: shared.map(plain), special: null };
    this.state = { ...start, settled: new Set(hasGold ? this.#offers : shared) };
    this.current = this.#open[0] ?? null;
    this.paint();
    if (this.current) this.marking.view.reveal(this.current);
  }

  // After `compare`, it is a choice that was made before, and can be undone.
  set(value) {
    if (!this.#offers.length) return super.set(value);
    this.commit({ ...this.stateOf(value), settled: new Set(this.#offers) });
  }

  open(one) {
    if (!one.by) return super.open(one);
    this.current = one;
    this.select(null);
    this.marking.view.reveal(one);
  }

  takeInHand(one) {
    this.active = one?.by ? null : one;
    const from = this.current?.start ?? 0;
    const open = this.#open;
    this.current = one?.by ? one : (open.find((offer) => offer === this.current) ?? open.find((offer) => offer.end > from) ?? open[0] ?? null);
  }

  // With nothing else in hand, the offer is taken under this label.
  giveLabel(label) {
    if (this.range || !this.current) return super.giveLabel(label);
    this.#take({ ...this.current, label }, [this.current]);
  }

  answerWithout(special, news) {
    this.commit({ passages: [], special, settled: new Set(this.#offers) }, { news });
  }

  press(key, event) {
    const act = this.actions[key] ?? this.bulk[key];
    if (act && !event.repeat && (this.current || this.bulk[key])) act();
    return Boolean(act) || super.press(key, event);
  }

  paint(news) {
    super.paint(news);
    const { current, active, marking } = this;
    const [open, { length: gold }] = [this.#open, this.state.passages];
    const said = (count, what) => count > 0 && `${count} of ${this.#given.length} ${what}`;
    const silent = said(this.#given.filter(({ value }) => value.length === 0).length, "marked nothing");
    const unsure = said(this.#given.filter(({ value }) => !Array.isArray(value)).length, "could not tell");
    this.tally.textContent = [`${gold} in gold`, `${open.length} to settle`, silent, unsure].filter(Boolean).join(" · ");
    const shown = active ? this.#byPlace.get(placeOf(active)) : current;
    this.offer.replaceChildren(...(shown ? [
      element("p", { class: this.tones.get(shown.label) ?? "outdated" }, element("b", { dir: "auto" }, shown.label), " ", element("bdi", {}, `“${marking.text.quote(shown)}”`), " ", element("bdi", { class: "muted" }, this.#whose(shown))),
      ...shown.notes.map(({ note, annotator }) => element("blockquote", { dir: "auto" }, note, annotator && element("bdi", { class: "muted" }, ` ${annotator}`))),
    ] : []));
    const enabled = [current, open.includes(current), current && this.#toJoin.length, open.length, open.length];
    this.buttons.forEach((button, n) => (button.disabled = !enabled[n]));
    this.choices.hidden = !this.#offers.length;
  }

  // With two annotators whose names are hidden, "1 of 2" would be all that any tag says.
  #tagOfOffer(offer) {
    const saysWho = offer.by.every((one) => one.annotator) || this.#given.length > 2;
    return `${offer.label}${saysWho ? ` · ${this.#whose(offer)}` : ""}${offer.notes.length ? " ✎" : ""}`;
  }

  #whose({ by }) {
    return by.every((one) => one.annotator) ? by.map((one) => one.annotator).join(", ") : `${by.length} of ${this.#given.length}`;
  }

  // The offers that are not in gold. An open one is neither settled nor the rival of a passage that is.
  get #outside() {
    return this.#sort().outside;
  }

  get #open() {
    return this.#sort().open;
  }

  #sort() {
    const { state } = this;
    if (this.#sorted?.state === state && this.#sorted.offers === this.#offers) return this.#sorted;
    const gold = new Set(state.passages.map(placeOf));
    const outside = this.#offers.filter((offer) => !gold.has(placeOf(offer)));
    const open = outside.filter((offer) => !state.settled.has(offer) && !state.passages.some((one) => areRivals(one, offer, this.question.overlap)));
    return (this.#sorted = { state, offers: this.#offers, outside, open });
  }

  // What "Join" makes one with the offer: all of its label that it runs into, or else the open offers across it.
  get #toJoin() {
    const { current, marking } = this;
    const meet = (a, b) => !marking.text.trim({ start: Math.min(a.end, b.end), end: Math.max(a.start, b.start) });
    const alike = [...this.state.passages, ...this.#open].filter((one) => one.label === current.label);
    const found = new Set([current]);
    for (const one of found) for (const other of alike) if (meet(one, other)) found.add(other);
    return found.size > 1 ? [...found].slice(1) : this.#open.filter((one) => one !== current && overlap(one, current));
  }

  // The passage goes into gold in place of its rivals, and of those in `settling`.
  #take(passage, settling = [passage]) {
    const kept = this.state.passages.filter((one) => !settling.includes(one) && !areRivals(one, passage, this.question.overlap));
    const beaten = this.#open.filter((offer) => isOtherView(offer, this.current));
    this.#settle([...settling, ...beaten], inOrder([...kept, plain(passage)]));
  }

  #join() {
    const parts = [this.current, ...this.#toJoin];
    if (parts.length > 1) this.#take(joined(parts), parts);
  }

  // Of two rivals, that of more annotators is taken, and then the earlier.
  #takeRest() {
    const taken = [];
    for (const offer of [...this.#open].sort((a, b) => b.by.length - a.by.length)) {
      if (!taken.some((one) => areRivals(one, offer, this.question.overlap) || isOtherView(one, offer))) taken.push(offer);
    }
    if (taken.length) this.#settle(this.#open, inOrder([...this.state.passages, ...taken.map(plain)]));
  }

  #drop(offers) {
    if (offers.some((one) => this.#open.includes(one))) this.#settle(offers, this.state.passages);
  }

  #settle(offers, passages) {
    this.commit({ passages, settled: new Set([...this.state.settled, ...offers]) });
    if (this.current) this.marking.view.reveal(this.current);
  }
}

// Whether other people gave the very same words another label. Nobody thought that both apply.
const isOtherView = (a, b) => a.start === b.start && a.end === b.end && !a.by.some((answer) => b.by.includes(answer));
const plain = ({ start, end, label, note }) => ({ start, end, label, note });
