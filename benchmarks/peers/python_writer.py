import json
import sys

from xml_sitemap_writer import XMLSitemap

source, folder, base = sys.argv[1:]
with XMLSitemap(folder, base) as sitemap, open(source, encoding="utf-8") as lines:
    for row in map(json.loads, lines):
        sitemap.add_url(row["url"].removeprefix(base), lastmod=row["lastmod"])
