import { writeFileSync } from "node:fs";
import { SitemapBuilder } from "next-sitemap";
import { shopRows } from "./shop_rows.mjs";

const [source, folder, base] = process.argv.slice(2);
const fields = shopRows(source, (url, lastmod, priority, image) => ({
  loc: base + url,
  lastmod,
  priority,
  images: [{ loc: new URL(image, base) }],
}));
const builder = new SitemapBuilder();
const names = [];
for (let start = 0; start < fields.length; start += 45_000) {
  names.push(`sitemap-${names.length}.xml`);
  writeFileSync(`${folder}/${names.at(-1)}`, builder.buildSitemapXml(fields.slice(start, start + 45_000)));
}
writeFileSync(`${folder}/sitemap.xml`, builder.buildSitemapIndexXml(names.map((name) => `${base}/${name}`)));
