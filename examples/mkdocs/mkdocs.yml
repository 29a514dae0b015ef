site_name: Bakery handbook
site_url: !ENV [SITE_URL, "https://bakery.example/"]
plugins: [search, sitemapng]
