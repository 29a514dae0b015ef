// The rows are data, and only those that match are drawn: a report can hold a million.
const AT_A_TIME = 500;
const rows = JSON.parse(document.getElementById("rows").textContent);
const texts = rows.map((row) => decoded(row.join(" ")).toLowerCase());
const [search, status, count, body, more] = ["search", "status", "count", "body", "more"].map(
  (id) => document.getElementById(id),
);
let found;

function cell(line, className, text, note) {
  const td = line.insertCell();
  td.className = className;
  td.append(text);
  td.appendChild(document.createElement("small")).textContent = note;
}

// A search finds a character whether or not either side escapes it.
function decoded(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

function draw() {
  const words = decoded(search.value).toLowerCase().split(/\s+/);
  found = rows.filter(
    (row, at) =>
      (status.value === "" || status.value === row[0]) &&
      words.every((word) => texts[at].includes(word)),
  );
  body.replaceChildren();
  drawMore();
}

function drawMore() {
  const next = found.slice(body.rows.length, body.rows.length + AT_A_TIME);
  for (const [state, url, origin, why, section, date, evidence] of next) {
    const line = body.insertRow();
    line.className = state;
    cell(line, "", url, origin);
    cell(line, "", why, section);
    cell(line, "date", date, evidence);
  }
  more.hidden = body.rows.length === found.length;
  count.textContent = found.length
    ? `Showing ${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}.`
    : "Nothing matches. If a page is missing here, it was not built and no provider found it.";
}

search.addEventListener("input", draw);
status.addEventListener("change", draw);
more.addEventListener("click", drawMore);
draw();
