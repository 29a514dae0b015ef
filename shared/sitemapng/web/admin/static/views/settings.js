// The options that are not plugins.

import { fieldsOf } from "../controls.js";
import { button, fill, h } from "../dom.js";
import { changesOf, form } from "../form.js";
import { heading, toast } from "../parts.js";
import { change, state } from "../state.js";

// Title, lead and options. An option that is in no group goes into the last.
const GROUPS = [
  ["Site", "Where the pages are, and where their sitemaps go.", ["base_url", "output"]],
  [
    "What is listed",
    "Patterns match the path of a URL, such as drafts/ or *.pdf.",
    ["exclude", "files", "default_language", "images", "url_style", "sections"],
  ],
  [
    "Files",
    "What an export writes. Paths are relative to the config file.",
    ["gzip", "robots", "max_urls", "include_sitemaps", "sitemap_base_url", "report", "max_removed"],
  ],
  [
    "Dates from git",
    "A page with no date of its own gets the date of the last commit that changed it.",
    ["fetch_history", "fetch_timeout", "require_dates", "ignore_revs"],
  ],
  [
    "Ledger",
    "A ledger remembers each page's content, so that its date changes only when the content does.",
    ["ledger", "publish_ledger", "ledger_url"],
  ],
  ["IndexNow", "For telling search engines what changed.", ["indexnow_key", "indexnow_endpoint"]],
  ["Serving and state", "For sitemaps that are built on request.", []],
];
const EXAMPLES = { base_url: "https://example.org/", output: "public" };

export function settingsView() {
  const holder = h("div");
  const status = h("span.muted", { role: "status" });
  let fields = [];
  let shown;
  const isChanged = () => fields.some((field) => field.isChanged());

  async function save(version) {
    const inField = document.activeElement.labels?.[0]?.textContent;
    await change("settings", { changes: changesOf(fields) }, version);
    build();
    const label = [...holder.querySelectorAll("label")].find((l) => l.textContent === inField);
    (label?.control ?? holder.querySelector("[type=submit]")).focus({ preventScroll: true });
    toast("Settings saved.");
  }

  function discard() {
    build();
    holder.querySelector("input").focus();
  }

  function build() {
    shown = JSON.stringify(state.config.settings);
    fields = fieldsOf(withExamples(state.catalog.settings), state.config.settings);
    const buttons = h(
      "div.savebar",
      {},
      status,
      button("Discard", discard),
      h("button.primary", { type: "submit" }, "Save settings"),
    );
    const saved = () => state.config.settings;
    fill(holder, form(fields, saved, save, h("div.stack", {}, groups(fields)), buttons));
    fill(status);
  }

  holder.addEventListener("input", () => fill(status, isChanged() && "Unsaved changes"));
  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());
  const lead = h("span");
  return {
    element: h("div", {}, heading("Settings", lead), holder),
    update() {
      const { project } = state.setup;
      lead.textContent = project
        ? `What you leave empty comes from ${project}, or else has its default.`
        : "Only the base URL and the output folder are required.";
      if (shown !== JSON.stringify(state.config.settings) && !isChanged()) build();
    },
  };
}

function withExamples(schema) {
  const copy = structuredClone(schema);
  for (const [name, example] of Object.entries(EXAMPLES)) {
    copy.properties[name].examples = [`Such as ${example}`];
  }
  return copy;
}

function groups(fields) {
  const grouped = GROUPS.flatMap(([, , names]) => names);
  return GROUPS.map(([title, lead, names]) => {
    const own = names.length
      ? names.flatMap((name) => fields.filter((field) => field.name === name))
      : fields.filter((field) => !grouped.includes(field.name));
    return h(
      "section.card.group",
      {},
      h("div", {}, h("h2", {}, title), h("p.muted", {}, lead)),
      h(
        "div.grid",
        {},
        own.map((field) => field.element),
      ),
    );
  });
}
