// A task's start, its progress with a way to cancel, and what it had to say.

import { call } from "./api.js";
import { button, fill, h, region } from "./dom.js";
import { complain, notice } from "./parts.js";
import { change, isWorking, poll, state } from "./state.js";
import { capital, duration, number, plural } from "./words.js";

const STAGES = {
  start: "Starting",
  wait: "Waiting for another dump to finish",
  collect: "Collecting entries",
  settle: "Merging and dating entries",
  store: "Storing entries",
  load: "Reading the stored entries",
  write: "Writing files",
  publish: "Putting the files in place",
  compare: "Comparing with the published files",
  check: "Checking the files",
};
const STEPS = {
  base_url: ["settings", "Set the base URL of your site"],
  output: ["settings", "Set the output folder"],
  providers: ["plugins", "Add a provider, which supplies the URLs"],
};

let starting = false;

// The second click of a double click starts nothing, even if the first task has ended by then.
export async function start(task, click, anyway = false) {
  if (starting || click?.detail > 1 || click?.currentTarget.ariaDisabled === "true") return;
  starting = true;
  await change("start", { task, anyway }).catch(complain);
  starting = false;
}

// What the config lacks before a task can start, as steps with links.
export const missingSteps = ({ output }) =>
  state.setup.missing.filter((option) => output || option !== "output").map((name) => STEPS[name]);

export const stepList = (steps) =>
  h(
    "ul.steps",
    {},
    steps.map(([view, text]) => h("li", {}, h("a", { href: `#${view}` }, text))),
  );

export function jobPanel() {
  const stage = h("strong", { role: "status" });
  const figures = h("span.muted");
  const bar = h("progress", { "aria-label": "Progress" });
  const cancel = button("Cancel", () => call("cancel").then(poll, complain));
  const working = h("div.card.working", {}, h("div", {}, h("p", {}, stage, figures), bar), cancel);
  const ending = h("div.stack", { "aria-live": "polite" });
  const showEnding = region(ending, endingOf);

  function update(job) {
    if (!isWorking(job) && document.activeElement === cancel) document.querySelector("h1").focus();
    working.hidden = !isWorking(job);
    showEnding(isWorking(job) ? null : job);
    if (working.hidden) return;
    const label = job.status === "cancelling" ? "Cancelling" : (STAGES[job.stage] ?? job.stage);
    if (stage.textContent !== label) fill(stage, label);
    fill(figures, job.done > 0 && `${number(job.done)} · `, duration(job.seconds));
    if (job.stage === "settle" && job.collected) bar.value = job.done / job.collected;
    else bar.removeAttribute("value");
  }
  return { element: h("div.stack", {}, working, ending), update };
}

export const unfinishedNotice = ({ error }, more) =>
  error
    ? notice("bad", "The last run failed", capital(error), more)
    : notice("warn", "The last run was cancelled", more);

function endingOf(job) {
  if (!job) return [];
  return [
    job.status === "failed" && notice("bad", `The ${job.task} failed`, capital(job.error)),
    job.status === "cancelled" && notice("info", `The ${job.task} was cancelled`),
    problemList(job),
  ];
}

export function problemList({ problems, counts: { warning: warnings, info: notes } }) {
  const counts = [warnings && plural(warnings, "warning"), notes && plural(notes, "note")];
  return (
    problems.length > 0 &&
    h(
      `details.notice.${warnings ? "warn" : "info"}`,
      { open: problems.length <= 3 },
      h("summary", {}, counts.filter(Boolean).join(", ")),
      h(
        "ul",
        {},
        problems.map((problem) => h("li", {}, problem.text)),
      ),
    )
  );
}
