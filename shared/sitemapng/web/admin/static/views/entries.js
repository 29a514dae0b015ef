// The table of stored entries, with its search, filters and pages.

import { call } from "../api.js";
import { button, fill, h, region } from "../dom.js";
import { complain } from "../parts.js";
import { isBusy, state } from "../state.js";
import { capital, number, plural } from "../words.js";
import { entryRow } from "./entry.js";

const TYPING_MS = 200;
const COLUMNS = {
  reason: "Listed",
  url: "Page",
  section: "Section",
  provider: "Provider",
  lastmod: "Last modified",
  priority: "Priority",
};

export function entryTable() {
  const query = {
    search: "",
    status: "",
    section: "",
    provider: "",
    sort: "url",
    descending: false,
    page: 0,
  };
  let stored;
  let shown;
  let lastPage = 0;
  let asked = 0;
  let typing;

  function ask(changes) {
    Object.assign(query, { page: 0 }, changes);
    return load();
  }

  async function load() {
    const mine = ++asked;
    grid.ariaBusy = "true";
    try {
      const found = await call("entries", query);
      if (mine === asked) show(found);
    } catch (error) {
      complain(error);
    }
    if (mine === asked) grid.ariaBusy = "false";
  }

  function show({ total, page, page_size: size, base, rows }) {
    query.page = page;
    lastPage = Math.max(0, Math.ceil(total / size) - 1);
    const nothing = h("tr", {}, h("td.none.muted", { colspan: 6 }, "No entry matches."));
    shown = new Map(rows.map((row) => [row.id, entryRow(row, base, follow)]));
    fill(body, rows.length ? [...shown.values()].map((row) => row.element) : nothing);
    const range = `${number(page * size + 1)}–${number(page * size + rows.length)} of `;
    fill(count, total > size && range, plural(total, "entry", "entries"));
    pager.hidden = lastPage === 0;
    [...pager.children].forEach(
      (step, at) => (step.ariaDisabled = page === (at < 2 ? 0 : lastPage)),
    );
    for (const header of headers) {
      const sorted = header.dataset.column === query.sort;
      header.ariaSort = sorted ? (query.descending ? "descending" : "ascending") : null;
    }
  }

  function follow(entries, option) {
    for (const entry of entries) shown.get(entry.id)?.update(entry, option);
  }

  function filter(name) {
    const onchange = () => ask({ [name]: select.value });
    const select = h("select", { "aria-label": capital(name), onchange });
    const offer = region(select, (choices) =>
      choices.map(([value, text]) => h("option", { value }, text)),
    );
    function update(choices) {
      offer(choices);
      if (!choices.some(([value]) => value === query[name])) query[name] = "";
      select.value = query[name];
    }
    return { select, update };
  }

  async function turnTo(page) {
    if (page === query.page) return;
    await ask({ page });
    pager.scrollIntoView({ block: "nearest" });
  }

  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    maxlength: 2048,
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => ask({ search: search.value }), TYPING_MS);
    },
  });
  const [status, section, provider] = ["status", "section", "provider"].map(filter);
  const headers = Object.entries(COLUMNS).map(([sort, label]) => {
    const reorder = () => ask({ sort, descending: sort === query.sort && !query.descending });
    return h("th", { scope: "col", "data-column": sort }, button(label, reorder, "sort"));
  });
  const body = h("tbody");
  const grid = h(
    "table.entries",
    { "aria-label": "Entries" },
    h("thead", {}, h("tr", {}, headers)),
    body,
  );
  const count = h("p.muted", { role: "status" });
  const pager = h(
    "div.pager",
    {},
    button("First", () => turnTo(0), "small"),
    button("Previous", () => turnTo(Math.max(0, query.page - 1)), "small"),
    button("Next", () => turnTo(Math.min(lastPage, query.page + 1)), "small"),
    button("Last", () => turnTo(lastPage), "small"),
  );
  const element = h(
    "section.card.table",
    {},
    h("div.toolbar", { role: "search" }, search, status.select, section.select, provider.select),
    grid,
    h("footer", {}, count, pager),
  );

  function update() {
    const { entries } = state;
    element.hidden = !entries?.stored;
    if (element.hidden) return;
    const named = (names) => names.map((name) => [name, name]);
    const reasons = entries.reasons.map(([code, words]) => [code, `Out: ${words}`]);
    status.update([["", "Any status"], ["listed", "Listed"], ["out", "Left out"], ...reasons]);
    section.update([["", "Any section"], ...named(entries.sections)]);
    provider.update([["", "Any provider"], ...named(entries.providers)]);
    body.inert = isBusy();
    if (stored !== entries.stored) load();
    stored = entries.stored;
  }
  return { element, update };
}
