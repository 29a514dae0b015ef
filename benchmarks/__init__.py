"""sitemapng beside its peers. Run `make bench`, or `make bench ONLY="dump git"`."""
