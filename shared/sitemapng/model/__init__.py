"""What a sitemap is made of: entries, URLs, dates, limits and problems."""
