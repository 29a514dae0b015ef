// Run the providers, and see what they gave.

import { button, h, region } from "../dom.js";
import { jobPanel, missingSteps, problemList, start, stepList, unfinishedNotice } from "../job.js";
import { empty, heading, notice, tiles } from "../parts.js";
import { isBusy, state } from "../state.js";
import { moment } from "../words.js";
import { entryTable } from "./entries.js";

export function runView() {
  const run = button("Run now", (click) => start("run", click), "primary");
  const job = jobPanel();
  const table = entryTable();
  const summary = h("div.stack");
  const showSummary = region(summary, summaryOf);
  const earlier = h("div.stack");
  const showEarlier = region(earlier, (unfinished) => unfinished && unfinishedNotice(unfinished));
  const lead = "Collect the entries and decide which are listed. Nothing is published yet.";
  return {
    element: h(
      "div",
      {},
      heading("Run", lead, run),
      h("div.stack", {}, job.element, earlier, summary, table.element),
    ),
    update() {
      const steps = missingSteps({ output: false });
      run.ariaDisabled = String(isBusy() || steps.length > 0 || Boolean(state.config.fault));
      // A preview or an export holds up the switches, so its progress shows here too.
      // What a finished run had to say is stored with its entries.
      const last = state.jobs.run;
      job.update(isBusy() ? (state.jobs.export ?? last) : last?.status === "done" ? null : last);
      showEarlier(!isBusy() && (!last || last.status === "done") && state.unfinished);
      showSummary(state.entries, steps, isBusy() && !state.entries);
      table.update();
    },
  };
}

function summaryOf(entries, steps, firstRun) {
  if (steps.length) return empty("Before the first run", stepList(steps));
  if (firstRun) return [];
  if (!entries) return empty("No entries yet", h("p.muted", {}, "Choose Run now to collect them."));
  if (entries.error) return notice("warn", "The stored entries cannot be shown", entries.error);
  return [
    entries.outdated &&
      notice(
        "warn",
        "The config has changed since this run",
        "Run again to update the entries.",
      ),
    tiles({
      Listed: entries.listed,
      "Left out": entries.left_out,
      "Duplicates merged": entries.duplicates,
      Collected: h("time", { datetime: entries.collected }, moment(entries.collected)),
    }),
    problemList(entries),
  ];
}
