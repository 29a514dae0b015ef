"""The XML namespaces of sitemaps and their extensions."""

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
EXTENSIONS = {
    "xhtml": "http://www.w3.org/1999/xhtml",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
}
