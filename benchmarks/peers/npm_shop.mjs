import { simpleSitemapAndIndex } from "sitemap";
import { shopRows } from "./shop_rows.mjs";

const [source, destinationDir, hostname] = process.argv.slice(2);
const sourceData = shopRows(source, (url, lastmod, priority, image) => ({
  url,
  lastmod,
  priority,
  img: [{ url: image }],
}));
await simpleSitemapAndIndex({ hostname, sourceData, destinationDir, gzip: false });
