// What a user of a Node.js library writes to read the shop's CSV and leave out what must stay out.
import { readFileSync } from "node:fs";

const LEFT_OUT = /^\/(cart|account|cat7|cat11|search)\/|\/drafts\/|\.pdf$|\?|-sample-/;

// `item` makes the library's own object at once. Copying each row into another would slow the peer.
export function shopRows(path, item) {
  const items = [];
  for (const line of readFileSync(path, "utf8").trimEnd().split("\n").slice(1)) {
    const [url, time, , priority, image] = line.split(",");
    if (!LEFT_OUT.test(url)) {
      items.push(item(url, `${time.replace(" ", "T")}Z`, Number(priority), image));
    }
  }
  return items;
}
