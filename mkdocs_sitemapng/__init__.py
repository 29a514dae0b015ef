"""sitemapng for MkDocs: `plugins: [sitemapng]`."""

from mkdocs_sitemapng.plugin import SitemapPlugin

__all__ = ["SitemapPlugin"]
