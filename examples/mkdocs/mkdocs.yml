site_name: Bakery handbook
site_url: https://bakery.example/

plugins:
  - search
  - sitemapng:
      exclude: [/internal/]
      robots: true
