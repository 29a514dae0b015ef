"""The names of files that others look for on a site."""

SITEMAP_NAME = "sitemap.xml"
# Those under which a generator writes its sitemap.
SITEMAP_NAMES = (
    "sitemap-index.xml",
    "sitemap_index.xml",
    "sitemap.xml",
    "sitemap.xml.gz",
    "sitemap-text.xml",
)
INDEX_NAME = "sitemap-index.xml"
LEDGER_NAME = "sitemap-ledger.jsonl"
