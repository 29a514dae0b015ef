SITENAME = "Bakery news"
SITEURL = "https://bakery.example"
PATH = "content"
THEME = "simple"
TIMEZONE = "Europe/Berlin"
DEFAULT_LANG = "en"
AUTHORS_SAVE_AS = ""

PLUGINS = ["pelican_sitemapng"]
