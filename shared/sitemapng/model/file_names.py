"""The names of files that others look for on a site."""

SITEMAP_NAME = "sitemap.xml"
INDEX_NAME = "sitemap-index.xml"
LEDGER_NAME = "sitemap-ledger.jsonl"
