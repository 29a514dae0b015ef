"""sitemapng for Pelican: `PLUGINS = ["pelican_sitemapng"]`."""

from pelican_sitemapng.plugin import register

__all__ = ["register"]
