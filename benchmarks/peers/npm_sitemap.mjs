import { simpleSitemapAndIndex } from "sitemap";

const [sourceData, destinationDir, hostname, gzip] = process.argv.slice(2);
await simpleSitemapAndIndex({ hostname, sourceData, destinationDir, gzip: gzip === "gzip" });
