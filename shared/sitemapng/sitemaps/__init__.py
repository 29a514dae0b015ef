"""Finding and reading sitemaps."""
