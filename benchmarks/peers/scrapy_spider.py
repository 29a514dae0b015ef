import sys

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

start, output, concurrency = sys.argv[1:]


class Site(CrawlSpider):
    name = "site"
    allowed_domains = ["127.0.0.1"]
    start_urls = [start]
    rules = [Rule(LinkExtractor(), callback="page", follow=True)]

    def page(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": int(concurrency),
        "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
        "DOWNLOAD_DELAY": 0,
        "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
