import os

SITENAME = "Bakery news"
SITEURL = os.environ.get("SITE_URL", "https://bakery.example").rstrip("/")
PATH = "content"
THEME = "simple"
TIMEZONE = "Europe/Berlin"
DEFAULT_LANG = "en"
DIRECT_TEMPLATES = ["index"]

PLUGINS = ["pelican_sitemapng"]
