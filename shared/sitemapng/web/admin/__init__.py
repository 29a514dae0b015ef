"""The admin page: a local editor of `sitemapng.toml`, with runs and exports."""
