"""sitemapng for Sphinx: `extensions = ["sitemapng.sphinx"]`."""

from sitemapng.sphinx.extension import setup

__all__ = ["setup"]
