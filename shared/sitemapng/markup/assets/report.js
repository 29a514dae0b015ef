// The rows are data, and only those that match are drawn: a report can hold a million.
const SHOWN = 500;
const rows = JSON.parse(document.getElementById("rows").textContent);
const texts = rows.map((row) => row.join(" ").toLowerCase());
const [search, status, count, body] = ["search", "status", "count", "body"].map((id) =>
  document.getElementById(id),
);

function cell(line, className, text, note) {
  const td = line.insertCell();
  td.className = className;
  td.append(text);
  td.appendChild(document.createElement("small")).textContent = note;
}

function decoded(text) {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

function draw() {
  const words = decoded(search.value).toLowerCase().split(/\s+/);
  const found = rows.filter(
    (row, at) =>
      (status.value === "" || status.value === row[0]) &&
      words.every((word) => texts[at].includes(word)),
  );
  body.replaceChildren();
  for (const [state, url, origin, why, section, date, evidence] of found.slice(0, SHOWN)) {
    const line = body.insertRow();
    line.className = state;
    cell(line, "", url, origin);
    cell(line, "", why, section);
    cell(line, "date", date, evidence);
  }
  count.textContent = found.length
    ? `Showing ${Math.min(found.length, SHOWN)} of ${found.length.toLocaleString("en")}.`
    : "Nothing matches. If a page is missing here, it was not built and no provider found it.";
}

search.addEventListener("input", draw);
status.addEventListener("change", draw);
draw();
