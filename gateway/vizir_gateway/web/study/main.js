// The study's course: a name, then trial after trial.
import { get, post } from "../js/api.js";
import { byId, showText } from "../js/dom.js";
import { shown } from "../js/text.js";
import { showResults } from "./results.js";
import { scores, showTrial } from "./trial.js";

const main = document.querySelector("main");
const KEPT_NAME = "vizir-participant"; // For this tab only, so that a reload goes on.
let participant, trial;

function show(id) {
  for (const section of main.querySelectorAll("section")) section.hidden = section.id !== id;
  if (id === "welcome" || id === "results") byId("progress").textContent = "";
  showText(byId("error"), "");
  scrollTo(0, 0);
  byId(id).querySelector("h1").focus();
}

/** One request at a time, so that a double click hands in once. */
async function busy(work) {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    showText(byId("error"), shown(error.message));
    scrollTo(0, 0);
  } finally {
    main.ariaBusy = "false";
  }
}

const nextTrial = () => busy(async () => {
  trial = await post("study/trials", { participant });
  sessionStorage.setItem(KEPT_NAME, participant);
  if (location.hash === "#results") return;
  byId("progress").textContent = `Trial ${trial.judged + 1} · ${shown(participant)}`;
  showTrial(trial);
  show("trial");
});

const handIn = () => busy(async () => {
  const { accepted } = await post(`study/trials/${trial.id}`, { scores: scores() }).catch((error) => {
    throw new Error(`${error.message} Try again, or reload the page to go on.`);
  });
  byId("verdict").textContent = accepted ? "Thank you" : "This trial does not count";
  byId("reason").textContent = accepted
    ? "Your answers are stored."
    : "The example itself was among the 60 pictures, and you did not choose it. Look for it in the next trial.";
  show("receipt");
});

async function route() {
  if (location.hash === "#results") {
    show("results");
    showResults(null);
    return get("study").then(showResults, (error) => {
      byId("subject").textContent = "";
      showText(byId("error"), shown(error.message));
    });
  }
  show("welcome");
  participant = byId("name").value = sessionStorage.getItem(KEPT_NAME) ?? "";
  if (participant) nextTrial();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  participant = byId("name").value.trim();
  nextTrial();
});
byId("hand-in").addEventListener("click", handIn);
byId("next").addEventListener("click", nextTrial);
for (const leaving of [byId("finish"), byId("leave"), document.querySelector(".brand")]) {
  leaving.addEventListener("click", () => {
    sessionStorage.removeItem(KEPT_NAME);
    byId("name").value = "";
    show("welcome");
  });
}
addEventListener("hashchange", route);
route();
