"""Read what others wrote: HTML pages, robots.txt, sitemaps, HTTP answers."""
