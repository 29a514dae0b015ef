"""XML for sitemaps, and the HTML that the report and the HTML sitemap share."""
