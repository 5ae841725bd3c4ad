// The annotator's form and the guidelines, as they would be if the draft were published.

import { call } from "../api.js";
import { element } from "../dom.js";
import { Form } from "../questions/form.js";

const AFTER_MS = 400;
const SAMPLE = "Try the labels on this text. “Prices will rise again,” a spokesperson said, but two economists disagreed.";
const part = (id) => document.getElementById(id);

export class Preview {
  #timer;
  // What was last sent for each part, so that a slow reply never replaces a newer one.
  #asked = {};

  constructor(draft, url) {
    Object.assign(this, { draft, url });
    part("form-preview").addEventListener("keydown", (event) => this.form?.handleKey(event));
  }

  update() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => [this.#showForm(), this.#showGuidelines()], AFTER_MS);
  }

  // Scrolls the form to a question, and leaves the page and the keyboard where they are.
  follow(name) {
    this.followed = name;
    const row = this.form?.rows.find((one) => one.name === name);
    if (row) this.form.list.scrollTop = row.element.offsetTop - 48;
  }

  async #showForm() {
    const { draft } = this;
    const say = (message) => {
      part("preview-problem").textContent = message;
      part("preview-problem").hidden = !message;
    };
    if (draft.unnamed) {
      delete this.#asked.form;
      return say(`The new ${draft.unnamed.node ? "label" : "question"} will show here once it has a name.`);
    }
    const reply = await this.#ask("form", { ...draft.toSend(), guidelines: "" });
    if (reply) say(reply.problem ?? "");
    if (!reply?.form) return;
    const container = element("div");
    const marking = reply.form.has_passages ? await (this.marking ??= import("../passages/marking.js").then(({ Marking }) => new Marking())) : null;
    const sample = marking && element("div", { class: "item-text passage-sample", tabindex: 0, role: "region", "aria-label": "Sample text" }, marking.view.element);
    part("form-preview").replaceChildren(...[sample, container].filter(Boolean));
    marking?.show({ text: SAMPLE });
    this.form = new Form(container, reply.form, { marking });
    this.follow(this.followed);
  }

  // They are sent with the published questions, since the draft's may be half written.
  async #showGuidelines() {
    const reply = await this.#ask("guidelines", { ...this.draft.published, guidelines: this.draft.spec.guidelines });
    // The server has made this HTML safe.
    if (reply?.problem) part("guidelines-preview").textContent = reply.problem;
    else if (reply) part("guidelines-preview").innerHTML = reply.guidelines_html;
  }

  // Gives the reply, or null if nothing has changed or something has changed again.
  async #ask(what, codebook) {
    const sent = JSON.stringify(codebook);
    if (sent === this.#asked[what]) return null;
    this.#asked[what] = sent;
    const reply = await call("POST", this.url, { codebook }).catch((error) => ({ problem: error.message }));
    if (sent !== this.#asked[what]) return null;
    if (reply.problem) delete this.#asked[what];
    return reply;
  }
}
