// A card that starts one kind of assessment, and follows it.
import { get, post } from "../js/api.js";
import { element } from "../js/dom.js";
import { showError, toast } from "../js/messages.js";
import { go, query } from "../js/query.js";
import { KINDS } from "./kinds.js";

const POLL_MS = 400;

export const isOpen = (job) => ["queued", "running"].includes(job.state);

export class Task {
  #job;
  #isBusy = false;
  #button = element("button", { class: "primary" });
  #progress = element("progress", { "aria-label": "Progress", hidden: "" });
  #state = element("span", { class: "muted", role: "status" });
  #error = element("p", { class: "error", role: "alert", hidden: "" });

  /** `request` gives the body to send. `ended` is called when there is a new result. */
  constructor(kind, request, ended, ...fields) {
    Object.assign(this, { kind, request, ended });
    const { verb, question, answer } = KINDS[kind];
    this.#button.textContent = verb;
    this.node = element("form", { class: "task", "aria-label": question, submit: (event) => this.#submit(event) },
      element("h3", {}, question), element("p", { class: "muted" }, answer), fields, this.#error,
      element("footer", {}, this.#button, this.#progress, this.#state));
  }

  /** `start` gives the job. */
  async follow(start) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#fail(null);
    try {
      for (this.#job = await start(); isOpen(this.#job); this.#job = await get(`assessment-jobs/${this.#job.id}`)) {
        this.#draw();
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
      if (this.#job.state === "failed") throw new Error(this.#job.error);
      if (this.#job.state === "done") this.#announce(this.#job.result);
    } catch (error) {
      this.#fail(error);
    }
    const wasStopped = this.#job?.state === "cancelled";
    [this.#job, this.#isBusy] = [undefined, false];
    this.#draw();
    if (wasStopped) this.#state.textContent = "Stopped";
  }

  #submit(event) {
    event.preventDefault();
    if (this.#job) post(`assessment-jobs/${this.#job.id}/cancel`).catch((error) => this.#fail(error));
    else this.follow(async () => post(`assessments/${this.kind}`, await this.request()));
  }

  #draw() {
    const job = this.#job;
    this.#button.textContent = job ? "Stop" : KINDS[this.kind].verb;
    this.#button.classList.toggle("primary", !job);
    this.#progress.hidden = !job;
    if (job?.done) this.#progress.value = job.done;
    else this.#progress.removeAttribute("value");
    const state = !job ? "" : job.state === "queued" ? "Waiting its turn" : "Working";
    if (this.#state.textContent !== state) this.#state.textContent = state;
  }

  #fail(error) {
    showError(this.#error, error);
    if (error && !this.node.isConnected) toast(error.message);
  }

  /** Whoever has turned to something else is not taken away from it. */
  #announce(id) {
    const isWatched = this.node.isConnected && query.assessment && !query.assessment.id;
    const focus = document.activeElement;
    if (isWatched && (this.node.contains(focus) || !focus.closest("form, label, dialog"))) return go({ assessment: { kind: this.kind, id } });
    toast(`${KINDS[this.kind].name} is ready, under “What works here?”.`);
    this.ended();
  }
}
