"""Sitemaps built on request: app -> addresses -> cache -> build -> answers."""
