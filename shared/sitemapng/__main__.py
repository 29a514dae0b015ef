from sitemapng.cli import main

main()
