// First what an export would change, then what it wrote and what the check found.

import { call } from "../api.js";
import { button, h, region } from "../dom.js";
import { jobPanel, missingSteps, start, stepList, unfinishedNotice } from "../job.js";
import { complain, empty, heading, notice, openDialog } from "../parts.js";
import { isBusy, state } from "../state.js";
import { age, capital, moment, number, plural, readable } from "../words.js";

const TONES = {
  added: "good",
  write: "good",
  written: "good",
  changed: "warn",
  warning: "warn",
  removed: "bad",
  remove: "bad",
  error: "bad",
};

export function exportView() {
  const act = (task) => (click) => start(task, click);
  const preview = button("Preview changes", act("preview"));
  const publish = button("Export files", act("export"));
  const job = jobPanel();
  const outcome = h("div.stack");
  const showOutcome = region(outcome, outcomeOf);
  const source = h("div.stack");
  const showSource = region(source, sourceOf);
  // A preview starts on arrival, or as soon as a task that is under way has ended.
  let due = false;
  const lead = "See what would change, then write the files.";
  return {
    element: h(
      "div",
      {},
      heading("Export", lead, h("div.actions", {}, preview, publish)),
      h("div.stack", {}, job.element, source, outcome),
    ),
    update(arrived) {
      due ||= arrived;
      const steps = missingSteps({ output: true });
      const last = state.jobs.export;
      const stored = state.entries?.stored;
      const current =
        last?.version === state.config.version && (last.result?.stored ?? stored) === stored;
      const hasEntries = Boolean(state.entries?.enough_to_export);
      const blocked = isBusy() || steps.length > 0 || Boolean(state.config.fault);
      const ready = !blocked && current && last.task === "preview" && last.status === "done";
      preview.ariaDisabled = String(blocked);
      const allowed = ready && !last.result.exceeds && !last.result.newer.length;
      publish.ariaDisabled = String(!allowed);
      preview.classList.toggle("primary", !ready);
      publish.classList.toggle("primary", allowed);
      job.update(isBusy() ? (last ?? state.jobs.run) : current ? last : null);
      const collected = state.entries?.collected;
      const { unfinished } = state;
      showSource(unfinished, collected, collected && age(collected));
      showOutcome(steps, isBusy(), current ? last : null, hasEntries, Boolean(unfinished));
      // By itself only where no provider has to run: that can be a crawl of hours.
      if (due && !blocked && !current && hasEntries) start("preview");
      due &&= isBusy();
    },
  };
}

function sourceOf(run, collected, howOld) {
  const when = collected && `The entries are ${howOld} old. They are from ${moment(collected)}.`;
  return run ? unfinishedNotice(run, when) : when && h("p.muted", {}, when);
}

function outcomeOf(steps, busy, job, hasEntries, isStale) {
  if (steps.length) return empty("Before the first export", stepList(steps));
  if (busy) return [];
  if (job?.result) return (job.task === "preview" ? previewOf : exportOf)(job.result, isStale);
  const runs = !hasEntries && " It will run the providers first.";
  return !job && empty("No preview yet", h("p.muted", {}, "A preview publishes nothing.", runs));
}

function previewOf({ summary, folders, changes, report, exceeds, newer }, isStale) {
  if (newer.length) return newerNotice(newer);
  const count = folders.reduce(
    (sum, f) => sum + f.written.length + f.removed.length,
    report?.changed ? 1 : 0,
  );
  const none = isStale
    ? "An export of these older entries would change nothing"
    : "The published files are up to date";
  const title = count ? `An export would change ${plural(count, "file")}` : none;
  return [
    exceeds &&
      notice(
        "warn",
        `An export would remove more than ${exceeds} of a sitemap's URLs`,
        "That often means that a source is broken. Check the URLs below before you go on.",
        button("Export anyway", (click) => start("export", click, true), "danger"),
      ),
    notice("info", title, `${summary}.`),
    changes.map(changesCard),
    folders.map(({ folder, written, removed, unchanged }) =>
      card(
        `Files in ${folder}`,
        null,
        rows({ write: written, remove: removed, unchanged }, String),
      ),
    ),
    report && reportCard(report, "write", String),
  ];
}

function newerNotice([first, ...others]) {
  function runAgain(click) {
    location.hash = "run";
    start("run", click);
  }
  const verb = others.length ? `and ${plural(others.length, "other file")} were` : "was";
  return notice(
    "warn",
    "The published files are newer than these entries",
    `${first} ${verb} written after the last run. Start a new run, so that nothing is lost.`,
    button("Run again", runAgain),
  );
}

function changesCard({ sitemap, is_new: isNew, error, ...kinds }) {
  if (error) return notice("warn", `${sitemap} cannot be compared`, error);
  const all = Object.entries(kinds);
  const more = all.reduce((sum, [, { count, examples }]) => sum + count - examples.length, 0);
  const counts = all.map(([kind, { count }]) => `${number(count)} ${kind}`).join(" · ");
  const examples = Object.fromEntries(
    ["removed", "changed", "added"].map((kind) => [kind, kinds[kind]?.examples ?? []]),
  );
  return card(
    `URLs in ${sitemap}`,
    isNew ? `A new sitemap: ${counts}` : counts,
    rows(examples, readable),
    more > 0 && h("p.none.muted", {}, `And ${number(more)} more.`),
  );
}

function exportOf({ summary, folders, sitemaps, checks, report }) {
  const count = folders.reduce((sum, f) => sum + f.written.length, report?.changed ? 1 : 0);
  const address = sitemaps.length > 0 && `Submit ${sitemaps.join(" and ")} to search engines.`;
  return [
    notice("good", `Exported: ${plural(count, "file")} written`, `${summary}.`, address),
    folders.map(({ folder, written, removed, unchanged }) => {
      const link = (name) =>
        removed.includes(name) ? name : button(name, () => showFile(folder, name), "link");
      return card(
        `Files in ${folder}`,
        "Choose a file to read it.",
        rows({ written, removed, unchanged }, link),
      );
    }),
    report && reportCard(report, "written", reportLink),
    checks?.map(checkCard) ??
      notice("info", "The files were published, but their check was stopped"),
  ];
}

const reportLink = (path) => h("a", { href: state.catalog.report_url, target: "_blank" }, path);

function reportCard({ path, changed }, verb, describe) {
  const lead = "It says why each URL is listed or left out. It is not published.";
  return card("Report", lead, rows({ [changed ? verb : "unchanged"]: [path] }, describe));
}

function checkCard({ folder, error, files, urls, errors, warnings, notes, findings }) {
  if (error) return notice("warn", `${folder} cannot be checked`, error);
  const verdict =
    errors + warnings
      ? `${plural(errors, "error")}, ${plural(warnings, "warning")}`
      : "No errors or warnings";
  const of = (severity) => findings.filter((finding) => finding.severity === severity);
  const describe = ({ message, url, file, line, cure }) =>
    h(
      "div",
      {},
      h("p", {}, capital(message)),
      h("p.muted", {}, [url, line ? `${file}, line ${line}` : file].filter(Boolean).join(" · ")),
      h("p.muted", {}, cure),
    );
  const more = errors + warnings + notes - findings.length;
  return card(
    `Check of ${folder}`,
    `${verdict} in ${plural(files, "file")} with ${plural(urls, "URL")}.`,
    rows({ error: of("error"), warning: of("warning"), note: of("note") }, describe),
    more > 0 && h("p.none.muted", {}, `And ${number(more)} more of these kinds.`),
  );
}

async function showFile(folder, name) {
  try {
    const { text, whole } = await call("file", { folder, name });
    const rest = !whole && h("p.muted", {}, "This is only the start of the file.");
    const content = h("pre", { tabindex: 0, role: "region", "aria-label": "Content" }, text);
    openDialog(name, h("div.body", {}, content, rest)).classList.add("broad");
  } catch (error) {
    complain(error);
  }
}

function card(title, lead, ...content) {
  const header = h("header", {}, h("h2", {}, title), lead && h("p.muted", {}, lead));
  return h("section.card", { "aria-label": title }, header, content);
}

function rows(byKind, describe) {
  const badge = (kind) =>
    h(TONES[kind] ? `span.badge.${TONES[kind]}` : "span.badge", {}, capital(kind));
  const items = Object.entries(byKind).flatMap(([kind, things]) =>
    things.map((thing) => h("li", {}, badge(kind), h("div", {}, describe(thing)))),
  );
  return items.length > 0 && h("ul.rows", {}, items);
}
