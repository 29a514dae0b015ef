// Shows the view that the address names, and what is wrong with the config or the server.

import { fill, region } from "./dom.js";
import { notice, toast } from "./parts.js";
import { state, watch } from "./state.js";
import { exportView } from "./views/export.js";
import { pluginsView } from "./views/plugins.js";
import { runView } from "./views/run.js";
import { settingsView } from "./views/settings.js";
import { capital } from "./words.js";

const VIEWS = { settings: settingsView, plugins: pluginsView, run: runView, export: exportView };
// A view is kept while another is shown, with whatever was typed into it.
const built = {};
const holder = document.getElementById("view");
let current;

const showBanner = region(document.getElementById("banner"), (lost, fault, editable) => {
  if (lost) return notice("bad", "No connection to sitemapng", lost);
  const cure = editable
    ? "Correct it here or in your editor."
    : "Nothing is saved until you correct it in your editor. This page will then reload it.";
  return fault && notice("bad", `${state.config.file} has an error`, capital(fault), cure);
});

function show() {
  const { config } = state;
  showBanner(state.lost, config?.fault, config?.editable);
  holder.hidden = !config?.editable;
  if (!config) return;
  fill(document.getElementById("file"), `${config.folder}/${config.file}`);
  const wanted = location.hash.slice(1);
  if (!Object.hasOwn(VIEWS, wanted)) {
    const isNew = state.setup.missing.includes("providers");
    history.replaceState(null, "", isNew ? "#settings" : "#run");
    return show();
  }
  const view = (built[wanted] ??= VIEWS[wanted]());
  const arrived = current !== wanted;
  if (arrived) fill(holder, view.element);
  view.update(arrived);
  if (!arrived) return;
  if (current) view.element.querySelector("h1").focus();
  current = wanted;
  document.title = `${capital(wanted)} · sitemapng`;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
}

addEventListener("hashchange", show);
watch((editedElsewhere) => {
  if (editedElsewhere) toast(`Loaded a change that was made to ${state.config.file} elsewhere.`);
  show();
});
