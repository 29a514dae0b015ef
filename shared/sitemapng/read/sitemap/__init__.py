"""Read any tool's sitemaps, from a folder, a file or a URL, through indexes and gzip."""
