// A text area with one item on each line, which follows each item through the edits.

// Returns a function that gives the lines that are not empty, each with the item that it `was`.
export function followLines(area, items) {
  area.value = items.join("\n");
  let lines = area.value.split("\n");
  let origins = [...items];
  const seen = new Set(lines);
  const byText = new Map(items.map((item) => [String(item), item]));

  area.addEventListener("input", ({ data, inputType }) => {
    const now = area.value.split("\n");
    const most = Math.min(lines.length, now.length);
    let [head, tail] = [0, 0];
    while (head < most && lines[head] === now[head]) head++;
    while (head + tail < most && lines.at(-1 - tail) === now.at(-1 - tail)) tail++;
    const [before, after] = [lines, now].map((all) => all.slice(head, all.length - tail));
    let kept = origins.slice(head, head + before.length);
    if (before.length !== after.length) {
      // A line that is split or joined keeps its item. Any other such edit replaces the lines.
      kept = before.join("") === after.join("") ? kept.filter((item) => item !== undefined) : [];
      // A new line was typed in front of it, and then came the line break.
      if (before.length === 1 && seen.has(after[1]) && !seen.has(after[0])) kept.unshift(undefined);
    } else if (before.length > 1) {
      // Nothing tells which of several new lines stands for which old one.
      kept = [];
    }
    // A line that is pasted keeps its item, even if it is edited afterwards.
    if (inputType?.startsWith("insert") && data?.length !== 1) {
      kept = after.map((line, at) => byText.get(line.trim()) ?? kept[at]);
    }
    for (const line of after) seen.add(line);
    const rest = origins.slice(head + before.length);
    origins = [...origins.slice(0, head), ...after.map((_, at) => kept[at]), ...rest];
    lines = now;
  });

  // An item whose text is still there was at most moved.
  return () => {
    const texts = lines.map((line) => line.trim());
    const present = new Set(texts);
    const was = (text, origin) =>
      byText.get(text) ?? (present.has(String(origin)) ? undefined : origin);
    return texts.map((text, at) => ({ text, was: was(text, origins[at]) })).filter((l) => l.text);
  };
}
