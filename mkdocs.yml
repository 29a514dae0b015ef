site_name: sitemapng
site_description: True sitemaps for MkDocs, Pelican, Sphinx and any other site
copyright: © the sitemapng authors, under the MIT licence
site_url: !ENV [SITE_URL, "http://localhost:8000/"]

theme:
  name: material
  font: false
  features: [navigation.instant, navigation.sections, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal

extra_css: [extra.css]

hooks: [docs/publish_schema.py]
exclude_docs: |
  *.py
  __pycache__/

plugins:
  - search
  - sitemapng

markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight
  - toc:
      permalink: true

validation:
  anchors: warn
  omitted_files: warn

nav:
  - Overview: index.md
  - Start: [mkdocs.md, zensical.md, pelican.md, sphinx.md, cli.md, hosting.md, versions.md, troubleshooting.md]
  - Your sitemap: [options.md, listing.md, dates.md, show-dates.md, ledger.md, transforms.md, writers.md]
  - Deployments: [check.md, diff.md, submit.md, ci.md]
  - More URLs:
      - providers/index.md
      - providers/filesystem.md
      - providers/list.md
      - providers/sitemap.md
      - providers/crawler.md
      - providers/sql.md
      - providers/joomla.md
      - providers/routes.md
      - entries.md
      - requests.md
  - Server and admin page: [serve.md, admin.md]
  - Extending: [api.md, plugins.md, hosts.md, architecture.md, performance.md]
